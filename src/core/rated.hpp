#pragma once

#include <optional>
#include <string_view>

#include "core/spec.hpp"

namespace gpudyno {

/// Operations per clock on one SM. Empty for a compute capability that is not listed.
ByType cuda_operations_per_clock(int major, int minor);

/// 90 for "sm_90". Empty for what is not a CUDA architecture.
std::optional<int> compute_capability(std::string_view architecture);

/// Dense operations per clock on one SM's tensor cores, with sums in f32. The architecture does
/// not settle the rate: some models are sold with a half or a quarter of it.
struct TensorRate {
  double most = 0;         ///< No model of the architecture does more: a limit.
  double least = 0;        ///< No model like this one does less. 0 if it may have no tensor cores.
  bool confirmed = false;  ///< `most` follows from NVIDIA's own figures, so more is a fault.
};

/// `type` is "f16", "bf16", "tf32", "fp8" or "int8". Empty if the architecture has no tensor cores
/// for it, or is not listed.
std::optional<TensorRate> tensor_rate(const Spec& spec, std::string_view type);

/// Bytes per second each way, before packet overhead.
std::optional<double> link_bandwidth(Link link);

/// The limits that follow from a spec's units, clocks, bus and link.
Rated rated_limits(const Spec& spec);

}  // namespace gpudyno
