#pragma once

#include <vector>

namespace gpudyno {

/// A median and its 95% confidence interval.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
  int samples = 0;

  /// Half the interval's width, as a share of the median.
  [[nodiscard]] double spread() const { return (high - low) / (2 * median); }
  bool operator==(const Estimate&) const = default;
};

/// With fewer samples, even the smallest and the largest enclose the median less than 95% of the
/// time.
inline constexpr int fewest_samples = 6;

/// The interval is a pair of order statistics, so it assumes nothing about the distribution.
/// `samples` must not be empty.
Estimate estimate_median(std::vector<double> samples);

/// Whether the intervals overlap, so that noise could explain the difference.
bool tied(const Estimate& a, const Estimate& b);

}  // namespace gpudyno
