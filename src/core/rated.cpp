#include "core/rated.hpp"

#include <array>

namespace gpudyno {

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
