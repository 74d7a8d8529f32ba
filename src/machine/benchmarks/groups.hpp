// Each group's two halves: what runs it (catalog.cpp lists those), and what describes it
// (description.cpp).
#pragma once

namespace gpudyno {

struct Description;
struct Group;

Group memory_group();
Description memory_description();
Group arithmetic_group();
Description arithmetic_description();
Group transfer_group();
Description transfer_description();
Group cores_group();
Description cores_description();
Group powerspectrum_group();
Description powerspectrum_description();
Group spectrum_group();
Description spectrum_description();
Group gemm_group();
Description gemm_description();
Group offload_group();
Description offload_description();
Group access_group();
Description access_description();
Group atomics_group();
Description atomics_description();
Group warp_group();
Description warp_description();
Group registers_group();
Description registers_description();
Group precision_group();
Description precision_description();
Group tensor_group();
Description tensor_description();
Group integrity_group();
Group collective_group();
Description collective_description();
Group hybrid_group();
Description hybrid_description();

/// A command of its own runs it.
Description burn_description();

}  // namespace gpudyno
