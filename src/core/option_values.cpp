#include "core/option_values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/format.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {

std::optional<double> read_quantity(std::string_view text, const UnitFactors& units) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  if (text.starts_with('+')) text.remove_prefix(1);
  long double number = 0;
  const char* const end = std::to_address(text.end());
  const auto [rest, error] = std::from_chars(std::to_address(text.begin()), end, number);
  std::string name = lower_case({rest, end});
  std::erase(name, ' ');
  const auto unit = units.find(name);
  if (error != std::errc() || unit == units.end()) return std::nullopt;
  const auto value = static_cast<double>(number * unit->second);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> read_seconds(std::string_view text) {
  // Whoever writes 2M or 2MS may well mean millions of samples, or of tries.
  if (text.find('M') != std::string_view::npos) return std::nullopt;
  return read_quantity(text, {{"", 1},
                              {"us", 1e-6L},
                              {"µs", 1e-6L},
                              {"ms", 1e-3L},
                              {"s", 1},
                              {"m", 60},
                              {"min", 60},
                              {"h", 3600}});
}

std::optional<double> read_share(std::string_view text) {
  const std::optional<double> share = read_quantity(text, {{"", 1}, {"%", 0.01L}});
  return share >= 0 && share <= 1 ? share : std::nullopt;
}

void refuse_value(std::string_view option, std::string_view text, std::string_view wanted) {
  throw Error(Error::Kind::input, formatted("{} takes {}, not '{}'", option, wanted, text));
}

double parse_seconds(std::string_view option, std::string_view text) {
  const double seconds = read_seconds(text).value_or(0);
  if (seconds <= 0) refuse_value(option, text, "a time such as 200ms, 90s, 10m or 1.5h");
  return seconds;
}

double parse_share(std::string_view option, std::string_view text) {
  const std::optional<double> share = read_share(text);
  if (!share) refuse_value(option, text, "a share from 0 to 1, such as 0.95 or 95%");
  return *share;
}

std::string parse_choice(std::string_view option, std::string_view text,
                         const std::vector<std::string>& choices) {
  std::string choice = lower_case(text);
  if (std::ranges::count(choices, choice) == 0)
    refuse_value(option, text, "one of " + joined(choices, ", "));
  return choice;
}

}  // namespace gpudyno
