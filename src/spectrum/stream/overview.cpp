#include "spectrum/stream/overview.hpp"

#include <algorithm>
#include <cmath>

#include "core/units.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr float doublings_per_decibel = 0.332192809F;

void keep_larger(float* kept, const float* others, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) kept[i] = others[i] > kept[i] ? others[i] : kept[i];
}

template <typename T>
void add_each(double* sums, const T* terms, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) sums[i] += terms[i];
}

}  // namespace

Overview::Overview(const Axes& axes, const Options& options)
    : bins_(axes.bins),
      lowest_frequency_(axes.band ? 0
                                  : (bins_ - axes.negative_bins +
                                     (options.shift && bins_ == axes.length ? bins_ / 2 : 0)) %
                                        bins_),
      falling_(axes.band && axes.band->step_hz < 0),
      decibels_(options.decibels),
      bins_per_column_(ceil_div(bins_, most_columns)),
      columns_(ceil_div(bins_, bins_per_column_)),
      bins_per_sum_(ceil_div(bins_, max_length)),
      cells_(most_lines * columns_),
      sums_(ceil_div(bins_, bins_per_sum_)) {}

std::uint64_t Overview::make_room(std::uint64_t last_row) {
  const std::lock_guard lock(mutex_);
  rows_ = std::max(rows_, last_row + 1);
  while (last_row / rows_per_line_ >= most_lines) {
    std::vector<float> halved(cells_.size());
    for (std::size_t line = 0; line < most_lines; ++line) {
      keep_larger(&halved[line / 2 * columns_], &cells_[line * columns_], columns_);
    }
    cells_.swap(halved);
    rows_per_line_ *= 2;
  }
  return rows_per_line_;
}

/// Each of the values stands for `group` bins.
std::vector<float> Overview::to_columns(std::span<const float> bins, std::size_t first_bin,
                                        std::size_t group) const {
  std::vector<float> columns(columns_);
  for (std::size_t i = 0; i < bins.size();) {
    const std::size_t bin = first_bin + i * group;
    const std::size_t place =
        falling_ ? bins_ - 1 - bin : (bin + bins_ - lowest_frequency_) % bins_;
    const std::size_t within = place % bins_per_column_;
    const std::size_t run =
        falling_ ? within + 1 : std::min(bins_per_column_ - within, bins_ - place);
    float& column = columns[place / bins_per_column_];
    for (const std::size_t end = std::min(bins.size(), i + ceil_div(run, group)); i < end; ++i)
      column = std::max(column, bins[i]);
  }
  return columns;
}

void Overview::add(const RowBatch& rows) {
  // Lines only ever merge, so rows that share one now always will.
  const std::uint64_t group = make_room(rows.first + rows.count - 1);
  const std::size_t bins = rows.bins();
  const std::size_t slots = rows.spikes.size() / rows.count;
  std::vector<float> linear(decibels_ ? bins : 0);
  std::vector<float> largest(bins);
  std::vector<double> sums(bins);
  std::size_t summed = 0;
  for (std::size_t i = 0; i < rows.count; ++i) {
    std::span<const float> powers = rows.spectra.subspan(i * bins, bins);
    if (decibels_) {
      std::ranges::transform(powers, linear.begin(),
                             [](float db) { return std::exp2(doublings_per_decibel * db); });
      powers = linear;
    }
    if (slots == 0 || !rows.spikes[i * slots].spoiled()) {
      keep_larger(largest.data(), powers.data(), bins);
      add_each(sums.data(), powers.data(), bins);
      ++summed;
    }
    const std::uint64_t row = rows.first + i;
    if ((row + 1) % group != 0 && i + 1 < rows.count) continue;
    const std::vector<float> line = to_columns(largest, rows.first_bin);
    std::ranges::fill(largest, 0);
    const std::lock_guard lock(mutex_);
    keep_larger(&cells_[row / rows_per_line_ * columns_], line.data(), columns_);
  }
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < bins; ++i) sums_[(rows.first_bin + i) / bins_per_sum_] += sums[i];
  if (rows.first_bin == 0) summed_rows_ += summed;
}

Picture Overview::picture() const {
  std::vector<float> mean(sums_.size());
  const auto count = static_cast<double>(std::max<std::uint64_t>(summed_rows_, 1) * bins_per_sum_);
  std::ranges::transform(sums_, mean.begin(), [&](double sum) { return sum / count; });
  const std::span lines = std::span(cells_).first(ceil_div(rows_, rows_per_line_) * columns_);
  return {bins_per_column_,
          rows_per_line_,
          {lines.begin(), lines.end()},
          to_columns(mean, 0, bins_per_sum_)};
}

}  // namespace gpudyno::spectrum
