#include "spectrum/stream/axes.hpp"

#include <algorithm>
#include <cmath>

namespace gpudyno::spectrum {

Axes::Axes(const RecordingInfo& info, const Options& options, std::uint64_t start, bool in_band)
    : length(options.length),
      bins(info.encoding.complex ? length : length / 2 + 1),
      negative_bins(info.encoding.complex ? static_cast<std::size_t>(static_cast<double>(length) *
                                                                     info.negative_share)
                                          : 0),
      first_sample(start),
      row_step((length - options.overlap) * options.integrate),
      rate(info.rate),
      tunings(info.tunings),
      gaps(info.gaps),
      terms(options.integrate * info.inputs()) {
  if (!in_band) return;
  const double step = info.coarse->step_hz / static_cast<double>(length);
  band = {tunings[0].hz - std::floor(static_cast<double>(length) / 2) * step, step};
  bins *= info.coarse->channels;
  negative_bins = 0;
}

Axes::Axes(const FilterbankHeader& header, std::uint64_t first_row)
    : length(header.coarse_width.value_or(header.channels)),
      bins(header.channels),
      negative_bins(0),
      first_sample(first_row),
      row_step(1),
      rate(1 / header.row_seconds),
      band({1e6 * header.first_mhz, 1e6 * header.step_mhz,
            header.coarse_width <= max_length && header.coarse_width}) {}

FilterbankHeader Axes::header(Observation observation) const {
  if (observation.start_mjd) *observation.start_mjd += time(0) / seconds_per_day;
  const bool complex = band || bins == length;
  const double below = complex ? std::floor(static_cast<double>(length) / 2) : 0;
  const BandAxis axis = band.value_or(BandAxis{center(0) - below * bin_width(), bin_width()});
  return {.observation = std::move(observation),
          .first_mhz = axis.first_hz / 1e6,
          .step_mhz = axis.step_hz / 1e6,
          .row_seconds = row_seconds(),
          .channels = bins,
          .coarse_width = complex ? std::optional(length) : std::nullopt};
}

double Axes::time(std::uint64_t row) const {
  const std::uint64_t sample = first_sample + row * row_step;
  const auto later = std::ranges::upper_bound(gaps, sample, {}, &SampleGap::sample);
  return static_cast<double>(sample + (later == gaps.begin() ? 0 : (later - 1)->lost)) /
         rate.value_or(1);
}

double Axes::center(std::uint64_t row) const {
  if (band) return std::min(frequency(row, 0), frequency(row, bins - 1));
  if (tunings.empty() || !rate) return 0;
  const auto later = std::ranges::upper_bound(
      tunings.begin() + 1, tunings.end(), first_sample + row * row_step, {}, &CenterChange::sample);
  return (later - 1)->hz;
}

std::int64_t Axes::signed_bin(std::size_t bin) const {
  return static_cast<std::int64_t>(bin + negative_bins < bins ? bin : bin - length);
}

double Axes::frequency(std::uint64_t row, std::size_t bin) const {
  if (band) return band->first_hz + static_cast<double>(bin) * band->step_hz;
  return center(row) + static_cast<double>(signed_bin(bin)) * bin_width();
}

std::vector<BinRange> Axes::bins_in(Band range) const {
  // A frequency copied from the hits is rounded, and must still name its bin.
  constexpr double slack = 1e-3;
  const double first = std::ceil((range.low - center(0)) / bin_width() - slack);
  const double last = std::floor((range.high - center(0)) / bin_width() + slack);
  std::vector<BinRange> ranges;
  const auto add = [&](double lowest, double highest, double shift) {
    lowest = std::max(lowest, first);
    highest = std::min(highest, last);
    if (lowest > highest) return;
    ranges.push_back(
        {static_cast<std::size_t>(lowest + shift), static_cast<std::size_t>(highest + shift)});
  };
  add(0, static_cast<double>(bins - negative_bins - 1), 0);
  add(-static_cast<double>(negative_bins), -1, static_cast<double>(length));
  return ranges;
}

}  // namespace gpudyno::spectrum
