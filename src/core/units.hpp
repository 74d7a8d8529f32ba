#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpudyno {

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

constexpr std::uint64_t ceil_div(std::uint64_t count, std::uint64_t group) {
  return count / group + (count % group != 0 ? 1 : 0);
}

constexpr std::uint64_t round_down(std::uint64_t count, std::uint64_t multiple) {
  return count - count % multiple;
}

/// Three significant digits, or all that stand before the point: 3210, 65.9, 0.0125.
std::string format_number(double value);
/// Sizes are in powers of two: "256 MiB", "79.2 GiB".
std::string format_bytes(std::uint64_t bytes);
/// Rates are in powers of ten. Bandwidth is always in GB/s, so that a column can be compared.
std::string format_bandwidth(double bytes_per_second);
/// With a prefix from k to P: format_si(6.59e13, "FLOP/s") is "65.9 TFLOP/s".
std::string format_si(double value, std::string_view unit);
std::string format_seconds(double seconds);
/// 0.958 is "95.8%".
std::string format_share(double share);

}  // namespace gpudyno
