// What the pulse search asks of a back end, on the CPU and on CUDA alike.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpudyno::spectrum {

inline constexpr unsigned max_halvings = 9;

/// One trial period, before it is halved.
struct Period {
  std::uint16_t terms;  ///< 3, 4 or 5.
  std::uint16_t width;
  std::uint16_t starts[4];  ///< The rows at which the terms after the first begin.
  /// For each number of halvings: from a sum of power / mean - 1 to its score.
  float weights[max_halvings + 1];
};

/// A score's bits in the high half and the complement of its fold's number in the low, so that the
/// larger of two keys is the better fold, or on a tie the first. 0 unless the score is above 1.
using FoldKey = unsigned long long;

/// A fold's number is its period's place times this, plus its halvings.
inline constexpr unsigned folds_per_period = 16;

/// Finds the best fold of each column in each segment of a matrix of powers.
struct FoldJob {
  const float* power;
  std::size_t pitch;  ///< Floats from one row to the next.
  unsigned columns;
  unsigned segments;
  unsigned rows;    ///< In a segment.
  unsigned stride;  ///< Rows from one segment to the next.
  const Period* periods;
  unsigned period_count;
  unsigned halvings;
  FoldKey* keys;  ///< segments x columns
};

}  // namespace gpudyno::spectrum
