#include "core/units.hpp"

#include <array>
#include <cmath>

#include "core/format.hpp"

namespace gpudyno {

std::string format_number(double value) {
  if (value == 0 || !std::isfinite(value)) return formatted("{}", value);
  // The factor keeps 9.996 from printing as 10.00.
  const auto whole_digits = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005))) + 1;
  if (whole_digits < -5 || whole_digits > 9) return formatted("{:.2e}", value);
  return formatted("{:.{}f}", value, std::max(0, 3 - whole_digits));
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array names{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  std::size_t step = 0;
  for (; value >= 1024; ++step) value /= 1024;
  const bool whole = value == std::floor(value);
  return formatted("{} {}", whole ? formatted("{}", value) : format_number(value), names.at(step));
}

std::string format_bandwidth(double bytes_per_second) {
  return format_number(bytes_per_second / 1e9) + " GB/s";
}

std::string format_si(double value, std::string_view unit) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t step = 0;
  for (; std::abs(value) >= 999.5 && step + 1 < prefixes.size(); ++step) value /= 1000;
  return formatted("{} {}{}", format_number(value), prefixes.at(step), unit);
}

std::string format_seconds(double seconds) {
  constexpr std::array names{"s", "ms", "µs", "ns"};
  std::size_t step = 0;
  for (; seconds > 0 && seconds < 0.9995 && step + 1 < names.size(); ++step) seconds *= 1000;
  return formatted("{} {}", format_number(seconds), names.at(step));
}

std::string format_share(double share) { return formatted("{:.1f}%", 100 * share); }

}  // namespace gpudyno
