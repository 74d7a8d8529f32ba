#include "spectrum/drift/kernels.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "spectrum/drift/cpu/combine.hpp"

namespace gpudyno::spectrum {
namespace cpu {
namespace {

using StripValues = std::array<float, cell_strips>;

/// Of those that are not NaN. Counting has no branches to mispredict, and so beats sorting here.
float median_of_strips(const StripValues& values) {
  int known = 0;
  for (const float value : values) known += std::isnan(value) ? 0 : 1;
  float median = -HUGE_VALF;
  for (const float value : values) {
    int lower = 0;
#pragma omp simd reduction(+ : lower)
    for (int i = 0; i < cell_strips; ++i) lower += values[i] < value ? 1 : 0;
    median = std::max(median, lower <= known / 2 ? value : median);
  }
  return median;
}

CellNoise measure_cell(const WeighJob& job, int row, int cell) {
  StripValues means{};
  StripValues spreads{};
  for (int i = 0; i < cell_strips; ++i) {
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
void weigh_half_cell(const WeighJob& job, int row, int first, int count) {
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

void remove_trends(const WeighJob& job) {
  const Plane& weighed = job.weighed;
  for (int column = 0; column < weighed.columns; ++column) job.column_levels[column] = column_level(weighed, column);
  for (int trend = 0; trend < job.trends_in_row; ++trend) {
    StripValues levels{};
    for (int place = 0; place < cell_strips; ++place) levels[place] = level_for_trend(job, trend, place);
    job.trends[trend] = median_of_strips(levels);
  }
  for (int column = 0; column < weighed.columns; ++column) {
    const float trend = trend_at(job, column);
    for (int row = 0; row < weighed.rows && trend != 0; ++row)
      weighed.row(row)[column] -= weighed.row(row)[column] != 0 ? trend : 0;
  }
}

class CpuDriftKernels final : public DriftKernels {
 public:
  void weigh(const WeighJob& job) override {
    const int half = 1 << (job.log2_cell - 1);
    for (int row = 0; row < job.powers.rows; ++row) {
      for (int cell = 0; cell < job.cells_in_row; ++cell)
        job.cells[row * job.cells_in_row + cell] = measure_cell(job, row, cell);
      for (int first = 0; first < job.powers.columns; first += half)
        weigh_half_cell(job, row, first, std::min(half, job.powers.columns - first));
    }
    remove_trends(job);
  }

  void widen(const WidenJob& job) override {
    const float scale = 1 / std::sqrt(2.0F * static_cast<float>(job.step));
    halves_.resize(job.to.columns + 1);
    for (int row = 0; row < job.to.rows; ++row) {
      const float* from = job.from.row(row);
      for (int k = 0; k <= job.to.columns; ++k) {
        const int first = (job.first + k) * job.step;
        float sum = 0;
        for (int at = std::max(first, 0); at < std::min(first + job.step, job.from.columns); ++at)
          sum += from[at];
        halves_[k] = sum;
      }
      float* to = job.to.row(row);
#pragma omp simd
      for (int k = 0; k < job.to.columns; ++k) to[k] = (halves_[k] + halves_[k + 1]) * scale;
    }
  }

  void combine(const CombineJob& job) override { cpu::combine(job); }

  void copy(Plane to, Plane from) override {
    for (int row = 0; row < from.rows; ++row) std::copy_n(from.row(row), from.columns, to.row(row));
  }

 private:
  std::vector<float> halves_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<DriftKernels> make_cpu_drift_kernels() {
  return std::make_unique<cpu::CpuDriftKernels>();
}

}  // namespace gpudyno::spectrum
