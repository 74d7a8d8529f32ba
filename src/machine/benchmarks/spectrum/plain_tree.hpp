// The baseline of spectrum.drift: each level of each tree goes through main memory.
#pragma once

#include "spectrum/drift/kernels.hpp"

namespace gpudyno {

inline constexpr int plain_tree_rows = 16;

struct PlainLevel {
  int size;  ///< Of the blocks that it makes. The first level, of 2, also shears the rows.
  int shear;
  int from_columns;
  int columns;
};

GPUDYNO_INLINE void plain_sums(const float* from, float* to, PlainLevel level, int row,
                               int column) {
  const int move = row % level.size;
  const int upper = row - move + move / 2;
  const auto at = [&](int one, int place) {
    place += level.size == 2 ? level.shear * one : 0;
    return place >= 0 && place < level.from_columns ? from[one * level.from_columns + place] : 0;
  };
  to[row * level.columns + column] =
      at(upper, column) + at(upper + level.size / 2, column + (move + 1) / 2);
}

struct PlainBest {
  float bar;
  int first_path;
  int starts;
  int columns;
};

GPUDYNO_INLINE spectrum::PathKey plain_key(const float* sums, PlainBest best, int start) {
  const spectrum::CombineJob job{.paths = 1,
                                 .radix = plain_tree_rows,
                                 .starts = best.starts,
                                 .bar = best.bar,
                                 .first_path = best.first_path,
                                 .most_path = best.first_path + plain_tree_rows};
  spectrum::PathKey largest = 0;
  for (int move = 0; move < plain_tree_rows; ++move) {
    const spectrum::PathKey key = job.key(sums[move * best.columns + start], start, 0, 0, move);
    largest = key > largest ? key : largest;
  }
  return largest;
}

}  // namespace gpudyno
