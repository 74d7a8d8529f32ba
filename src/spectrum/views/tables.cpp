#include "spectrum/views/tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::spectrum {

std::string with_commas(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string exact_hertz(double hz) {
  const double size = std::abs(hz);
  if (size >= 1e6) return formatted("{:.12g} MHz", hz / 1e6);
  return size >= 1e3 ? formatted("{:.9g} kHz", hz / 1e3) : formatted("{:.9g} Hz", hz);
}

std::string resolved(double value, double step) {
  const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(step))) + 1, 0, 12);
  return formatted("{:.{}f}", value, decimals);
}

std::string by_chance(double count) {
  if (count < 1e-6) return "noise alone would give under a millionth";
  return count < 10 ? formatted("noise alone would give {:.2g}", count)
                    : formatted("noise alone would give at most {:.0f}", count);
}

std::string all_right(const std::vector<Row>& rows) {
  std::string alignment(rows.empty() ? 0 : rows.front().size(), 'r');
  return alignment;
}

std::string describe_pace(std::uint64_t bytes, double seconds, const std::string& device,
                          const std::string& device_name, double start_seconds) {
  const std::string text =
      formatted("{} in {} ({}) on {}, {}", format_bytes(bytes), format_seconds(seconds),
                format_bandwidth(static_cast<double>(bytes) / seconds), device, device_name);
  return device == "cpu"
             ? text
             : formatted("{}; starting it took {}", text, format_seconds(start_seconds));
}

}  // namespace gpudyno::spectrum
