#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace gpudyno {

/// Error in units in the last place.
struct UlpError {
  double max_ulp = 0;
  double rms_ulp = 0;
};

/// The distance from `value` to `exact` in ULPs of a `Real` as large as `scale`. A value that is
/// not finite is infinitely far.
template <typename Real>
double ulps_off(Real value, double exact, double scale) {
  using Limits = std::numeric_limits<Real>;
  if (!std::isfinite(value)) return std::numeric_limits<double>::infinity();
  const int exponent = std::ilogb(std::max<double>(std::abs(scale), Limits::min()));
  return std::ldexp(std::abs(value - exact), Limits::digits - 1 - exponent);
}

/// Gathers the errors of many elements.
struct UlpTally {
  double max_ulp = 0;
  double sum_of_squares = 0;
  std::uint64_t count = 0;
  std::uint64_t worst_index = 0;

  void add(std::uint64_t index, double ulps) { merge({ulps, ulps * ulps, 1, index}); }

  void merge(const UlpTally& other) {
    if (other.max_ulp > max_ulp) {
      max_ulp = other.max_ulp;
      worst_index = other.worst_index;
    }
    sum_of_squares += other.sum_of_squares;
    count += other.count;
  }

  [[nodiscard]] UlpError error() const {
    return {max_ulp, count == 0 ? 0 : std::sqrt(sum_of_squares / static_cast<double>(count))};
  }
};

}  // namespace gpudyno
