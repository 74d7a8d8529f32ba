// What the drift search runs on a device: it weighs powers by their local noise, and sums them
// along the paths of a tree. The CPU and CUDA share the arithmetic here.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <memory>

#include "core/portable.h"

namespace gpudyno {
class Device;
class Queue;
}  // namespace gpudyno

namespace gpudyno::spectrum {

/// Rows of floats. What lies outside counts as 0, and a NaN as missing.
struct Plane {
  float* values;
  std::size_t pitch;
  int rows;
  int columns;

  [[nodiscard]] GPUDYNO_INLINE float* row(int index) const { return values + index * pitch; }
  [[nodiscard]] GPUDYNO_INLINE bool holds(int column) const {
    return static_cast<unsigned>(column) < static_cast<unsigned>(columns);
  }
  [[nodiscard]] Plane part(int first_column, int count) const {
    return {values + first_column, pitch, rows, count};
  }
};

/// Of one row's noise in a cell of neighbouring columns. The scale is 0 if the cell holds none.
struct CellNoise {
  float level;
  float scale;  ///< One over the standard deviation.
};

/// A cell is cut into so many strips, and those that stand out are left out of its noise.
inline constexpr int cell_strips = 32;
/// Bins so far apart are independent under any usual window.
inline constexpr int independent_lag = 4;

struct WeighJob {
  Plane powers;
  Plane weighed;     ///< In standard deviations over the noise; 0 where there is no power.
  CellNoise* cells;  ///< `cells_in_row` for each row.
  int cells_in_row;
  int log2_cell;
  float per_difference;  ///< The standard deviation over the mean difference of two powers.
  // What is left of the passband within the cells is taken out too.
  float* column_levels;
  float* trends;
  int trends_in_row;
};

/// Both are NaN in a strip with no noise.
struct StripNoise {
  float mean;
  float spread;  ///< The mean difference of independent bins.
};

GPUDYNO_INLINE StripNoise strip_noise(const WeighJob& job, int row, int strip) {
  const int length = (1 << job.log2_cell) / cell_strips;
  const float* powers = job.powers.row(row);
  float sum = 0;
  float differences = 0;
  float count = 0;
  for (int column = strip * length; column < (strip + 1) * length; ++column) {
    const int other =
        column + (job.powers.holds(column + independent_lag) ? 1 : -1) * independent_lag;
    if (!job.powers.holds(column) || other < 0) break;
    const float difference = fabsf(powers[column] - powers[other]);
    const bool known = difference <= FLT_MAX;
    sum += known ? powers[column] : 0;
    differences += known ? difference : 0;
    count += known ? 1.0F : 0.0F;
  }
  const bool blank = count == 0 || (differences == 0 && length >= 8);
  return {blank ? NAN : sum / count, blank ? NAN : differences / count};
}

/// `usual` holds the medians of the cell's strips.
GPUDYNO_INLINE bool is_noise(StripNoise strip, StripNoise usual, int log2_cell) {
  const float reach = 7 * usual.spread / sqrtf(static_cast<float>((1 << log2_cell) / cell_strips));
  // Values of a few bits are often equal, and then say nothing of what stands out.
  if (usual.spread == 0) return strip.spread >= 0;
  return fabsf(strip.mean - usual.mean) <= reach && strip.spread <= usual.spread + reach;
}

GPUDYNO_INLINE CellNoise cell_noise(const WeighJob& job, StripNoise total, float strips) {
  const float scale = strips / (total.spread * job.per_difference);
  if (!(scale > 0 && scale <= FLT_MAX)) return {0, 0};
  return {total.mean / strips, scale};
}

/// Between the middles of the two nearest cells.
GPUDYNO_INLINE CellNoise noise_at(const WeighJob& job, int row, int column) {
  const CellNoise* cells = job.cells + static_cast<std::size_t>(row) * job.cells_in_row;
  const int cell = column >> job.log2_cell;
  const int size = 1 << job.log2_cell;
  const float away =
      (static_cast<float>(column - cell * size) + 0.5F) / static_cast<float>(size) - 0.5F;
  const int beside = cell + (away < 0 ? -1 : 1);
  const CellNoise own = cells[cell];
  if (beside < 0 || beside >= job.cells_in_row || own.scale == 0 || cells[beside].scale == 0)
    return own;
  return {own.level + fabsf(away) * (cells[beside].level - own.level),
          own.scale + fabsf(away) * (cells[beside].scale - own.scale)};
}

/// The limit keeps sums finite.
GPUDYNO_INLINE float weighed_power(float power, CellNoise noise) {
  const float value = (power - noise.level) * noise.scale;
  return fabsf(value) <= 1e30F ? value : 0;
}

/// A trend is the median of cell_strips columns' levels, and one is taken after every so many.
inline constexpr int trend_step = 8;

GPUDYNO_INLINE void load_floats(float& to, const float* from) { to = *from; }

template <typename Values>
GPUDYNO_INLINE void load_floats(Values& to, const float* from) {
  memcpy(&to, from, sizeof to);
}

/// The mean of a weighed column over time, without the times at which a signal may have crossed it.
/// `Values` is a float, or a vector of them for neighbouring columns.
template <int Trimmed, typename Values>
GPUDYNO_INLINE void trimmed_level(const Plane& weighed, int column, float* levels) {
  const int parts = weighed.rows < 16 ? weighed.rows : 16;
  // Values pass through the highest and lowest so far, since a strong one would swamp a plain sum.
  Values sum{};
  Values highest[2] = {sum - FLT_MAX, sum - FLT_MAX};
  Values lowest[2] = {sum + FLT_MAX, sum + FLT_MAX};
  for (int part = 0, row = 0; part < parts; ++part) {
    const int rows = (part + 1) * weighed.rows / parts - row;
    Values value{};
    for (const int end = row + rows; row < end; ++row) {
      Values one;
      load_floats(one, weighed.row(row) + column);
      value += one;
    }
    value /= static_cast<float>(rows);
    for (int i = 0; i < Trimmed; ++i) {
      const Values lesser = value < highest[i] ? value : highest[i];
      highest[i] = value < highest[i] ? highest[i] : value;
      value = lesser;
    }
    for (int i = 0; i < Trimmed && part >= Trimmed; ++i) {
      const Values greater = value < lowest[i] ? lowest[i] : value;
      lowest[i] = value < lowest[i] ? value : lowest[i];
      value = greater;
    }
    if (part >= 2 * Trimmed) sum += value / static_cast<float>(parts - 2 * Trimmed);
  }
  memcpy(levels + column, &sum, sizeof sum);
}

template <typename Values>
GPUDYNO_INLINE void measure_column(const WeighJob& job, int column) {
  if (job.weighed.rows >= 8) {
    trimmed_level<2, Values>(job.weighed, column, job.column_levels);
  } else {
    trimmed_level<1, Values>(job.weighed, column, job.column_levels);
  }
}

GPUDYNO_INLINE float level_for_trend(const WeighJob& job, int trend, int place) {
  const int column = trend * trend_step - cell_strips / 2 + place;
  return job.weighed.holds(column) ? job.column_levels[column] : NAN;
}

/// Only what noise could not have made, so that the trend adds no noise of its own.
GPUDYNO_INLINE float trend_at(const WeighJob& job, int column) {
  const float* trends = job.trends + column / trend_step;
  const float trend = trends[0] + (trends[1] - trends[0]) *
                                      (static_cast<float>(column % trend_step) + 0.5F) / trend_step;
  const float doubt = 1 / sqrtf(static_cast<float>(job.weighed.rows));
  return trend - (trend > doubt ? doubt : trend < -doubt ? -doubt : trend);
}

/// Column k of `to` is the sum of the 2 `step` columns from (first + k) `step` on, at unit
/// variance.
struct WidenJob {
  Plane from;
  Plane to;
  int first;
  int step;
};

/// The strongest path that starts in each run of so many columns is kept.
inline constexpr int starts_in_group = 32;

/// Its sum's bits, then its number, its octave and its start in the group. 0 for none.
using PathKey = unsigned long long;

/// One pass of the tree. Its input is blocks of `paths` rows each: the sums along the paths that
/// move 0, 1, 2... columns. It joins each `radix` blocks into one.
struct CombineJob {
  Plane from;
  int paths;
  int radix;   ///< 16, or in a last pass 4.
  int origin;  ///< The column of `from` at which start 0 lies.
  int starts;
  /// Row r is read shear * r columns further on. A pass that is the first and the last tries
  /// several.
  int shear;
  int shears;
  Plane to;  ///< Null in a last pass.

  // Of a last pass.
  PathKey* keys;
  float bar;
  int octave;      ///< 0, or n for columns that are widened with a step of 2^(n-1).
  int key_origin;  ///< Start 0, in whole columns from the first group's first.
  int first_path;  ///< The number of the path that does not move at the first shear.
  int least_path;
  int most_path;

  [[nodiscard]] GPUDYNO_INLINE int blocks() const { return (from.rows + paths - 1) / paths; }
  /// For the path that moves `move` more than `radix` of the input's number `path`.
  [[nodiscard]] GPUDYNO_INLINE PathKey key(float sum, int start, int later_shear, int path,
                                           int move) const {
    const int number = first_path + (later_shear * paths + path) * radix + move;
    if (!(sum > bar) || start >= starts || number < least_path || number > most_path) return 0;
    return PathKey{bits_of_float(sum)} << 32 | static_cast<unsigned>(number) << 9 | octave << 5 |
           column_of(start) % starts_in_group;
  }
  [[nodiscard]] GPUDYNO_INLINE int column_of(int start) const {
    return key_origin + (start << (octave == 0 ? 0 : octave - 1));
  }
};

/// Arrays are in the device's memory, and work goes on the queue. For one thread at a time.
class DriftKernels {
 public:
  DriftKernels() = default;
  DriftKernels(const DriftKernels&) = delete;
  DriftKernels& operator=(const DriftKernels&) = delete;
  virtual ~DriftKernels() = default;

  virtual void weigh(const WeighJob& job) = 0;
  virtual void widen(const WidenJob& job) = 0;
  virtual void combine(const CombineJob& job) = 0;
  /// Between any kinds of memory. Returns when all work is done.
  virtual void copy(Plane to, Plane from) = 0;
};

/// It works on the caller's thread.
std::unique_ptr<DriftKernels> make_cpu_drift_kernels();
/// The device and the queue must outlive them.
std::unique_ptr<DriftKernels> make_cuda_drift_kernels(const Device& device, Queue& queue);

}  // namespace gpudyno::spectrum
