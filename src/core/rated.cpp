#include "core/rated.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace gpudyno {
namespace {

struct TensorArchitecture {
  int capability;
  TensorRate f16;
  /// Models with fewer SMs than this may have only `least_if_small`.
  int small_sms = 0;
  double least_if_small = 0;
};

// GeForce models, and a few others, sum in f32 at half the rate. Turing's small chips have no
// tensor cores, and Hopper with few SMs is sold at a quarter of the rate.
constexpr std::array<TensorArchitecture, 11> tensor_architectures{{
    {70, {1024, 1024, true}},
    {75, {1024, 512, true}, 25, 0},
    {80, {2048, 2048, true}},
    {86, {1024, 512}},
    {87, {2048, 1024}},
    {89, {1024, 512}},
    {90, {4096, 4096, true}, 100, 1024},
    {100, {8192, 8192}},
    {103, {8192, 8192}},
    {120, {1024, 512}},
    {121, {1024, 512}},
}};

/// A type's rate over that of f16, or 0 where the architecture lacks the type.
double tensor_factor(std::string_view type, int capability) {
  if (type == "f16") return 1;
  if (type == "bf16" && capability >= 80) return 1;
  if (type == "tf32" && capability >= 80) return 0.5;
  if (type == "fp8" && capability >= 89) return 2;
  // sm_103 gave up most of its integer rate.
  return type == "int8" && capability >= 75 && capability != 103 ? 2 : 0;
}

}  // namespace

ByType cuda_operations_per_clock(int major, int minor) {
  // Twice the results per clock in NVIDIA's table of arithmetic throughput.
  switch (major * 10 + minor) {
    case 50:
    case 52:
    case 53:
    case 61:
    case 62:
      return {.f32 = 256, .f64 = 8};
    case 60:
      return {.f32 = 128, .f64 = 64, .f16 = 256};
    case 70:
    case 72:
      return {.f32 = 128, .f64 = 64, .f16 = 256, .i32 = 128};
    case 75:
      return {.f32 = 128, .f64 = 4, .f16 = 256, .i32 = 128};
    case 80:
      return {.f32 = 128, .f64 = 64, .f16 = 512, .i32 = 128};
    case 86:
    case 87:
    case 89:
      return {.f32 = 256, .f64 = 4, .i32 = 128};
    case 90:
      return {.f32 = 256, .f64 = 128, .f16 = 512, .i32 = 128};
    case 100:
      return {.f32 = 256, .f64 = 128};
    default:
      if (major == 12 || (major == 10 && minor == 3)) return {.f32 = 256, .f64 = 4};
      return {};
  }
}

std::optional<int> compute_capability(std::string_view architecture) {
  if (!architecture.starts_with("sm_")) return std::nullopt;
  int capability = 0;
  std::from_chars(architecture.data() + 3, architecture.data() + architecture.size(), capability);
  return capability > 0 ? std::optional(capability) : std::nullopt;
}

std::optional<TensorRate> tensor_rate(const Spec& spec, std::string_view type) {
  const int capability = compute_capability(spec.architecture).value_or(0);
  const auto* found =
      std::ranges::find(tensor_architectures, capability, &TensorArchitecture::capability);
  const double factor = tensor_factor(type, capability);
  if (found == tensor_architectures.end() || factor == 0) return std::nullopt;
  const double least = spec.sms < found->small_sms ? found->least_if_small : found->f16.least;
  return TensorRate{factor * found->f16.most, factor * least, found->f16.confirmed};
}

std::optional<double> link_bandwidth(Link link) {
  constexpr std::array sixteen_lanes{4e9, 8e9, 15.75e9, 31.5e9, 63e9, 121e9};
  if (link.generation < 1 || link.generation > std::ssize(sixteen_lanes) || link.width < 1) {
    return std::nullopt;
  }
  return sixteen_lanes.at(link.generation - 1) * link.width / 16;
}

Rated rated_limits(const Spec& spec) {
  const auto peak = [&](std::optional<double> per_clock) -> std::optional<double> {
    if (!per_clock || !spec.clock_hz) return std::nullopt;
    return spec.sms * *per_clock * *spec.clock_hz;
  };
  const ByType& per_clock = spec.operations_per_clock;
  Rated rated{.operations = {.f32 = peak(per_clock.f32),
                             .f64 = peak(per_clock.f64),
                             .f16 = peak(per_clock.f16),
                             .i32 = peak(per_clock.i32)}};
  if (spec.memory_clock_hz && spec.memory_bus_bits) {
    rated.memory = 2 * *spec.memory_clock_hz * *spec.memory_bus_bits / 8;
  }
  if (spec.link) rated.link = link_bandwidth(*spec.link);
  return rated;
}

}  // namespace gpudyno
