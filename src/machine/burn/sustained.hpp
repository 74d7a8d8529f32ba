#pragma once

#include <optional>
#include <set>
#include <string>

#include "result/result.hpp"

namespace gpudyno {

/// How a burn began, against how it went on. A figure is empty where nothing is known.
struct Sustained {
  double seconds = 0;
  double first_seconds = 0;  ///< The first minute, or the first quarter of a burn under two.
  std::optional<double> first_rate;
  /// These are means over the second half.
  std::optional<double> rate;
  std::optional<double> watts;
  std::optional<double> clock_hz;
  std::optional<double> celsius;
  std::set<std::string> held_by;  ///< The reasons that held its clock for most of that half.
};

Sustained sustained_in(const Timeline& burn);

/// The rates, the work per joule, the throttling and the memory test, in a few sentences.
std::string describe_burn(const Timeline& burn, const std::optional<Sensors>& sensors);

}  // namespace gpudyno
