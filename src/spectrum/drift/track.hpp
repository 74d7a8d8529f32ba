// From a path of the tree to the exact line that a signal follows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "spectrum/drift/tree.hpp"

namespace gpudyno::spectrum {

/// In columns and rows.
struct Track {
  double start = 0;  ///< Its middle in row 0.
  double slope = 0;
  double width = 1;      ///< 0 takes the nearest column whole.
  bool smeared = false;  ///< It is as wide as it is steep, if that is more.

  [[nodiscard]] double at(double row) const { return start + slope * row; }
  [[nodiscard]] std::vector<double> middles(int rows) const;
  [[nodiscard]] double breadth() const {
    return smeared ? std::max(width, std::abs(slope)) : width;
  }
};

/// Values along a track, each weighed by the share of its column that the track covers.
struct TrackSum {
  double sum = 0;
  double variance = 0;  ///< That noise of unit variance would give it.

  TrackSum& operator+=(TrackSum other) {
    sum += other.sum;
    variance += other.variance;
    return *this;
  }
  [[nodiscard]] double level() const { return variance > 0 ? sum / std::sqrt(variance) : 0; }
};

/// `value` gives a column's, or NaN for none.
template <typename Value>
TrackSum sum_across(double middle, double width, int columns, const Value& value) {
  if (width == 0) return sum_across(std::round(middle), 1, columns, value);
  const double low = std::max(middle - width / 2 + 0.5, 0.0);
  const double high = std::min(middle + width / 2 + 0.5, static_cast<double>(columns));
  TrackSum total;
  if (low >= high) return total;
  for (auto column = static_cast<int>(low); column < high; ++column) {
    const double share = std::min(column + 1.0, high) - std::max<double>(column, low);
    const double one = value(column);
    if (!std::isnan(one)) total += {share * one, share * share};
  }
  return total;
}

/// The line of the largest sum that can be reached from the path by climbing. It may leave the
/// slopes that were searched, so that a path that only crosses a signal ends on it.
Track fit_track(const Plane& weighed, const TreeShape& shape, const TreePath& path);

/// The track's middle in each row. Where a strong signal bends away from its line, they follow it.
std::vector<double> follow_track(const Plane& weighed, const Track& track);

}  // namespace gpudyno::spectrum
