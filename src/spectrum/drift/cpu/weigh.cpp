// What comes before the tree on the CPU.
#include <algorithm>
#include <array>
#include <vector>

#include "spectrum/drift/cpu/steps.hpp"
#include "spectrum/fft/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spectrum/drift/cpu/weigh.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::spectrum::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using StripValues = std::array<float, cell_strips>;

/// Of those that are not NaN. Counting has no branches to mispredict, and so beats sorting here.
float median_of_strips(const StripValues& values) {
  std::array<int, cell_strips> lower{};
  int known = 0;
  for (const float value : values) {
    known += std::isnan(value) ? 0 : 1;
#pragma omp simd
    for (int i = 0; i < cell_strips; ++i) lower[i] += value < values[i] ? 1 : 0;
  }
  float median = -HUGE_VALF;
  for (int i = 0; i < cell_strips; ++i)
    median = std::max(median, lower[i] <= known / 2 ? values[i] : median);
  return median;
}

/// As strip_noise, where the whole cell and the bins after it are there. False if any is missing.
HWY_INLINE bool measure_whole_strips(const float* powers, int length, StripValues& means,
                                     StripValues& spreads) {
  const hn::CappedTag<float, 8> d;
  float all = 0;
  for (int strip = 0; strip < cell_strips; ++strip) {
    auto sum = hn::Zero(d);
    auto differences = hn::Zero(d);
    for (const float* end = powers + length; powers < end; powers += hn::Lanes(d)) {
      sum = hn::Add(sum, hn::LoadU(d, powers));
      differences = hn::Add(
          differences, hn::AbsDiff(hn::LoadU(d, powers), hn::LoadU(d, powers + independent_lag)));
    }
    means[strip] = hn::GetLane(hn::SumOfLanes(d, sum)) * (1 / static_cast<float>(length));
    spreads[strip] = hn::GetLane(hn::SumOfLanes(d, differences)) * (1 / static_cast<float>(length));
    all += spreads[strip] > 0 ? spreads[strip] : NAN;
  }
  return std::isfinite(all);
}

HWY_FLATTEN CellNoise measure_cell(const WeighJob& job, int row, int cell) {
  StripValues means{};
  StripValues spreads{};
  const int size = 1 << job.log2_cell;
  const bool whole =
      size >= 8 * cell_strips && job.powers.holds((cell + 1) * size + independent_lag) &&
      measure_whole_strips(job.powers.row(row) + cell * size, size / cell_strips, means, spreads);
  for (int i = 0; i < cell_strips && !whole; ++i) {
    const StripNoise strip = strip_noise(job, row, cell * cell_strips + i);
    means[i] = strip.mean;
    spreads[i] = strip.spread;
  }
  const StripNoise usual{median_of_strips(means), median_of_strips(spreads)};
  StripNoise total{0, 0};
  float strips = 0;
  for (int i = 0; i < cell_strips; ++i) {
    if (!is_noise({means[i], spreads[i]}, usual, job.log2_cell)) continue;
    total = {total.mean + means[i], total.spread + spreads[i]};
    ++strips;
  }
  return cell_noise(job, total, strips);
}

/// Within half a cell the noise is a straight line.
HWY_FLATTEN void weigh_half_cell(const WeighJob& job, int row, int first, int count) {
  const CellNoise start = noise_at(job, row, first);
  const CellNoise end = noise_at(job, row, first + count - 1);
  const float per_column = 1 / static_cast<float>(std::max(count - 1, 1));
  const float* powers = job.powers.row(row) + first;
  float* weighed = job.weighed.row(row) + first;
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    const float share = static_cast<float>(i) * per_column;
    weighed[i] = weighed_power(powers[i], {start.level + share * (end.level - start.level),
                                           start.scale + share * (end.scale - start.scale)});
  }
}

HWY_FLATTEN void remove_trends(const WeighJob& job) {
  const Plane& weighed = job.weighed;
  using Eight [[gnu::vector_size(8 * sizeof(float))]] = float;
  for (int column = 0; column + 8 <= weighed.columns; column += 8)
    measure_column<Eight>(job, column);
  for (int column = weighed.columns / 8 * 8; column < weighed.columns; ++column)
    measure_column<float>(job, column);
  for (int trend = 0; trend < job.trends_in_row; ++trend) {
    StripValues levels{};
    for (int place = 0; place < cell_strips; ++place)
      levels[place] = level_for_trend(job, trend, place);
    job.trends[trend] = median_of_strips(levels);
  }
  for (int column = 0; column < weighed.columns; ++column) {
    const float trend = trend_at(job, column);
    for (int row = 0; row < weighed.rows && trend != 0; ++row)
      weighed.row(row)[column] -= weighed.row(row)[column] != 0 ? trend : 0;
  }
}

void weigh_rows(const WeighJob& job) {
  const int half = 1 << (job.log2_cell - 1);
  for (int row = 0; row < job.powers.rows; ++row) {
    for (int cell = 0; cell < job.cells_in_row; ++cell)
      job.cells[row * job.cells_in_row + cell] = measure_cell(job, row, cell);
    for (int first = 0; first < job.powers.columns; first += half)
      weigh_half_cell(job, row, first, std::min(half, job.powers.columns - first));
  }
  remove_trends(job);
}

void widen_rows(const WidenJob& job) {
  const float scale = 1 / std::sqrt(2.0F * static_cast<float>(job.step));
  const int first = job.first * job.step;
  const int count = (job.to.columns + 1) * job.step;
  const int low = std::clamp(-first, 0, count);
  const int high = std::clamp(job.from.columns - first, low, count);
  std::vector<float> sums(count);
  std::vector<float> halved(count);
  for (int row = 0; row < job.to.rows; ++row) {
    std::fill_n(sums.begin(), low, 0);
    if (low < high) std::copy_n(job.from.row(row) + first + low, high - low, &sums[low]);
    std::fill(sums.begin() + high, sums.end(), 0);
    for (int left = count / 2; left > job.to.columns; left /= 2) {
      const float* from = sums.data();
      float* to = halved.data();
#pragma omp simd
      for (std::ptrdiff_t k = 0; k < left; ++k) to[k] = from[2 * k] + from[2 * k + 1];
      sums.swap(halved);
    }
    const float* from = sums.data();
    float* to = job.to.row(row);
    const int columns = job.to.columns;
#pragma omp simd
    for (int k = 0; k < columns; ++k) to[k] = (from[k] + from[k + 1]) * scale;
  }
}

}  // namespace
}  // namespace gpudyno::spectrum::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno::spectrum::cpu {

HWY_EXPORT(weigh_rows);
HWY_EXPORT(widen_rows);

void weigh(const WeighJob& job) { HWY_DYNAMIC_DISPATCH(weigh_rows)(job); }
void widen(const WidenJob& job) { HWY_DYNAMIC_DISPATCH(widen_rows)(job); }

}  // namespace gpudyno::spectrum::cpu
#endif
