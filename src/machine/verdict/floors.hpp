// What a sound GPU gives at least, from its rated limits and from what its sensors excuse.
#pragma once

#include <optional>

#include "machine/benchmarks/description.hpp"
#include "machine/verdict/evidence.hpp"

namespace gpudyno {

struct Floor {
  double expected = 0;  ///< Less is worth a warning.
  double least = 0;     ///< No sound design gives less.
  double gross = 0;     ///< Not even a laptop on its battery.

  [[nodiscard]] Shortfall shortfall_of(double rate) const {
    if (rate >= least) return Shortfall::explicable;
    return rate < gross ? Shortfall::gross : Shortfall::proven;
  }
};

/// Empty if the case has no such bound, or the limit is not known.
std::optional<Floor> floor_for(const Evidence& gpu, const Measurement& one, const Traits& traits);

/// The share of its rating that a clock was seen at, or 1 if either is not known.
inline double ratio_or_one(std::optional<double> seen, std::optional<double> rated) {
  return seen && rated && *rated > 0 ? *seen / *rated : 1;
}

}  // namespace gpudyno
