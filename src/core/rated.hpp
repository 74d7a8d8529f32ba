#pragma once

#include <optional>

#include "core/spec.hpp"

namespace gpudyno {

/// Operations per clock on one SM. Empty for a compute capability that is not listed.
ByType cuda_operations_per_clock(int major, int minor);

/// Bytes per second each way, before packet overhead.
std::optional<double> link_bandwidth(Link link);

/// The limits that follow from a spec's units, clocks, bus and link.
Rated rated_limits(const Spec& spec);

}  // namespace gpudyno
