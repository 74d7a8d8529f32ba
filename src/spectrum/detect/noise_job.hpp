// The estimate of the noise across the band, in three steps that the CPU and CUDA both take for
// each cell. It works on logarithms: a row's gain then adds the same to every cell, and a strong
// signal in a few rows adds little.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "spectrum/fft/screen.hpp"

namespace gpudyno::spectrum {

/// A power under this share of its row's strongest may be nothing but the transform's rounding.
inline constexpr float rounding_share = 1e-13F;
/// A carrier stands out of the median of this many cells on each side, or fewer in a short row.
inline constexpr int median_reach = 16;

/// The arrays of cells hold `pitch` for each window.
struct NoiseJob {
  const float* powers;  ///< `rows` x `bins` for each window.
  const std::uint8_t* searched;
  unsigned windows;
  unsigned rows;
  unsigned bins;
  unsigned shift;
  int cells;
  unsigned pitch;
  bool real;

  int reach;              ///< Of the median.
  int narrow;             ///< A steady tone has fallen off within so many cells.
  float log_bias;         ///< The logarithm of noise's mean, less the mean of its logarithm.
  float log_variance;     ///< Of one power, raised for rows that overlap.
  float bin_correlation;  ///< So many neighbouring bins are worth one independent one.
  float enough;           ///< Smoothing stops at this variance.

  float* logs;  ///< NaN in a cell with no powers.
  float* counts;
  float* roughness;  ///< One for each window. Null unless rows are integrated.
  float* cleaned;
  float* weights;    ///< One over the noise.
  float* variances;  ///< Of their logarithms.
};

struct LogSum {
  float sum;
  float count;
};

GPUDYNO_INLINE float quick_log(float value) {
#ifdef __CUDA_ARCH__
  return __logf(value);
#else
  return logf(value);
#endif
}

/// Step 1, over every `step`th of a cell's powers. Dropouts and NaNs are left out.
GPUDYNO_INLINE LogSum sum_logs(const NoiseJob& job, unsigned window, unsigned cell, unsigned first,
                               unsigned step) {
  const float* rows = job.powers + std::size_t{window} * job.rows * job.bins;
  LogSum total{0, 0};
  for (unsigned i = first; i < job.rows << job.shift; i += step) {
    const unsigned wanted = (cell << job.shift) + (i & ((1U << job.shift) - 1));
    const unsigned bin = wanted < job.bins ? wanted : 0;
    const float* row = rows + std::size_t{i >> job.shift} * job.bins;
    const float power = row[bin];
    const float least = rounding_share * row[0];
    const bool counts = job.searched[bin] != 0 && power > least && power <= FLT_MAX;
    total.sum += quick_log(counts ? power : 1);
    total.count += counts ? 1 : 0;
  }
  return total;
}

GPUDYNO_INLINE void store_logs(const NoiseJob& job, unsigned window, unsigned cell, LogSum total) {
  job.logs[window * job.pitch + cell] = total.count > 0 ? total.sum / total.count : NAN;
  job.counts[window * job.pitch + cell] = total.count;
}

/// A complex spectrum closes into a circle, and a real one is mirrored at both ends.
GPUDYNO_INLINE int folded_back(int place, int count, bool real) {
  if (place < 0) return real ? -place : place + count;
  if (place < count) return place;
  return real ? 2 * (count - 1) - place : place - count;
}

/// One window's cells, seen from one of them.
struct CellView {
  const NoiseJob& job;
  const float* values;
  int cell;
  float count;  ///< What the powers in each cell are worth.

  GPUDYNO_INLINE CellView(const NoiseJob& of, const float* all, unsigned window, int from)
      : job(of),
        values(all + window * of.pitch),
        cell(from),
        count(fmaxf(of.counts[window * of.pitch + from], 1) /
              (of.roughness != nullptr ? of.roughness[window] : 1)) {}

  [[nodiscard]] GPUDYNO_INLINE float at(int offset) const {
    return values[folded_back(cell + offset, job.cells, job.real)];
  }
  /// Of the mean of so many cells.
  [[nodiscard]] GPUDYNO_INLINE float variance(float cells) const {
    const float bins = cells * static_cast<float>(1U << job.shift);
    return job.log_variance * fminf(bins, job.bin_correlation) / (cells * count);
  }
};

/// After a step of gain, a dropout or a burst, a few of an integrated row's transforms outweigh the
/// rest. This finds by what factor the pilot's cells then vary more than they should.
GPUDYNO_INLINE void measure_roughness(const NoiseJob& job, unsigned window) {
  job.roughness[window] = 1;
  const CellView logs(job, job.logs, window, 0);
  const float* counts = job.counts + window * job.pitch;
  const int apart = job.narrow - 1;
  const int step = job.cells / 512 + 1;
  // Half of all second differences are under this many standard deviations of one cell.
  const float median = 1.652F * sqrtf(logs.variance(1) * logs.count);
  float factor = 1;
  for (int tries = 0; tries < 36; ++tries, factor *= 1.3F) {
    float all = 0;
    float small = 0;
    for (int cell = apart; cell + apart < job.cells; cell += step) {
      const float bend =
          logs.values[cell - apart] - 2 * logs.values[cell] + logs.values[cell + apart];
      all += fabsf(bend) <= FLT_MAX ? 1 : 0;
      small += fabsf(bend) * sqrtf(counts[cell]) < factor * median ? 1 : 0;
    }
    job.roughness[window] = factor * factor;
    if (2 * small >= all - (tries == 0 ? 4 * sqrtf(all) : 0)) return;
  }
}

/// Whether the cell lies on a slope that climbs all the way to DC from both sides, as red noise
/// does.
GPUDYNO_INLINE bool climbs_to_dc(const CellView& logs, float margin, float median) {
  const bool negative = !logs.job.real && 2 * logs.cell > logs.job.cells;
  const int distance = negative ? logs.job.cells - logs.cell : logs.cell;
  const int outward = negative ? -1 : 1;
  if (distance > logs.job.reach || !(logs.at(outward) > median)) return false;
  const int mirror = -2 * distance * outward;
  if (!logs.job.real && logs.at(0) > fmaxf(logs.at(mirror), logs.at(mirror + outward)) + margin + 1)
    return false;
  if (distance <= 1) return logs.at(outward) > median + margin && logs.at(outward) < logs.at(0);
  for (int i = 1; i < distance; ++i) {
    if (logs.at(-outward * i) < logs.at(0) - margin) return false;
  }
  return true;
}

/// The lowest cell within a tone's width, on the side where that is higher.
GPUDYNO_INLINE float valley_beside(const CellView& logs) {
  float left = NAN;
  float right = NAN;
  for (int i = 1; i <= logs.job.narrow; ++i) {
    left = fminf(left, logs.at(-i));
    right = fminf(right, logs.at(i));
  }
  return fmaxf(left, right);
}

/// Of the `known` values that are not NaN, all from `low` to `high`.
GPUDYNO_INLINE float median_between(const float (&near)[2 * median_reach + 1], int known, float low,
                                    float high) {
  for (int halving = 0; halving < 10; ++halving) {
    const float middle = (low + high) / 2;
    int lower = 0;
    for (const float value : near) lower += value < middle ? 1 : 0;
    (2 * lower > known ? high : low) = middle;
  }
  float median = high;
  for (const float value : near) median = value >= low && value < median ? value : median;
  return median;
}

/// Step 2: a cell that is empty, or well over most of its neighbours, gets their median. Among so
/// many tones that the median is one of them, it gets the valley between them.
GPUDYNO_INLINE void clean_cell(const NoiseJob& job, unsigned window, int cell) {
  const CellView logs(job, job.logs, window, cell);
  const float own = logs.at(0);
  const float margin = 4 * sqrtf(logs.variance(1));
  float near[2 * median_reach + 1];
  float low = FLT_MAX;
  float high = -FLT_MAX;
  int known = 0;
  int far_lower = 0;
  for (int i = -median_reach; i <= median_reach; ++i) {
    const float value = i >= -job.reach && i <= job.reach ? logs.at(i) : NAN;
    near[i + median_reach] = value;
    low = value < low ? value : low;
    high = value > high ? value : high;
    known += value <= FLT_MAX ? 1 : 0;
    far_lower += value < own - margin ? 1 : 0;
  }
  float& cleaned = job.cleaned[window * job.pitch + cell];
  cleaned = own;
  const float valley = valley_beside(logs) + margin / 4;
  const bool sharp = own > valley + fmaxf(margin, 1);
  if (known == 0 || (own <= FLT_MAX && 2 * far_lower <= known && !sharp)) return;

  const float median = median_between(near, known, low, high);
  // A crest that is low and round is a ripple of the passband.
  const bool ripple = own < median + 1 && 2 * valley > own + median + margin / 2;
  if (own <= FLT_MAX && (ripple || climbs_to_dc(logs, margin, median))) return;
  cleaned = sharp ? fminf(median, valley) : median;
}

GPUDYNO_INLINE void add_known(LogSum& total, float value) {
  total.sum += value <= FLT_MAX ? value : 0;
  total.count += value <= FLT_MAX ? 1 : 0;
}

struct SmoothedLog {
  float value;
  float cells;
};

/// Step 3: the mean over ever more cells, as long as it agrees with all the narrower means. That is
/// wide where the band is flat or evenly sloped, and narrow at a filter's edge.
GPUDYNO_INLINE void smooth_cell(const NoiseJob& job, unsigned window, int cell) {
  constexpr float noisiest_start = 0.11F;
  constexpr float agreement = 2.5F;  // Standard deviations.
  const CellView logs(job, job.cleaned, window, cell);
  const unsigned index = window * job.pitch + cell;
  const float own = logs.at(0);
  job.weights[index] = unknown_weight;
  job.variances[index] = 0;
  if (!(own <= FLT_MAX)) return;

  // Sums are of differences from the cell's own value, which keeps their digits.
  const int widest = (job.cells - 1) / 2;
  LogSum left{0, 0};
  LogSum right{0, 0};
  int reach = 0;
  const auto widen = [&](int to) {
    for (int i = reach + 1; i <= to; ++i) {
      add_known(left, logs.at(-i) - own);
      add_known(right, logs.at(i) - own);
    }
    reach = to;
    const float cells = 1 + left.count + right.count;
    return SmoothedLog{(left.sum + right.sum) / cells, cells};
  };
  const auto wider = [&] { return 2 * reach + 1 < widest ? 2 * reach + 1 : widest; };
  const auto across_edge = [&] {
    if (left.count == 0 || right.count == 0) return false;
    const float rise = fabsf(left.sum / left.count - right.sum / right.count);
    return rise > 1 && rise * rise > 32 * logs.variance(left.count);
  };
  SmoothedLog last = widen(0);
  while (reach < widest && logs.variance(last.cells) > noisiest_start) last = widen(wider());

  // An edge within the narrowest mean would leave its upper side far over the estimate.
  float least = -FLT_MAX;
  if (across_edge()) {
    least = fmaxf(left.sum / left.count, right.sum / right.count);
  } else if (reach == 0 && job.shift > 0 && fabsf(logs.at(-1) - logs.at(1)) > 2) {
    least = fmaxf(logs.at(-1), logs.at(1)) - own;
  }

  SmoothedLog chosen = last;
  float low = -FLT_MAX;
  float high = FLT_MAX;
  for (SmoothedLog next = last;; next = widen(wider())) {
    const float variance = logs.variance(next.cells);
    low = fmaxf(low, next.value - agreement * sqrtf(variance));
    high = fminf(high, next.value + agreement * sqrtf(variance));
    // The last mean that agrees is already biased, so the one before it stands.
    if (low > high || (next.cells > last.cells && across_edge())) break;
    chosen = last;
    last = next;
    if (reach < widest && variance > job.enough) continue;
    chosen = next;
    break;
  }
  // A carrier's own skirts are no noise.
  if (job.logs[index] > own + 2) chosen.value = fminf(chosen.value, sqrtf(logs.variance(1)));
  const float weight = expf(-(own + fmaxf(chosen.value, least) + job.log_bias));
  job.weights[index] = fminf(weight, FLT_MAX);
  // An error that all cells share goes away with the row's own level.
  job.variances[index] =
      logs.variance(chosen.cells) * (1 - chosen.cells / static_cast<float>(job.cells));
}

}  // namespace gpudyno::spectrum
