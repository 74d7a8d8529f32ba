// Where a row and a bin lie in seconds and hertz.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "gpudyno/spectrum.hpp"
#include "spectrum/formats/filterbank.hpp"

namespace gpudyno::spectrum {

/// In Hz, both ends included.
struct Band {
  double low = 0;
  double high = 0;
};

/// A telescope's band, whose bins run in order of frequency through all its coarse channels.
struct BandAxis {
  double first_hz = 0;
  double step_hz = 0;
  bool coarse = true;  ///< Whether each run of Axes::length bins is known to be one.
};

struct Axes {
  Axes(const RecordingInfo& info, const Options& options, std::uint64_t start,
       bool in_band = false);
  /// A row counts as one sample.
  Axes(const FilterbankHeader& header, std::uint64_t first_row);

  std::size_t length;
  std::size_t bins;
  std::size_t negative_bins;  ///< The last ones, in FFT order.
  std::uint64_t first_sample;
  std::uint64_t row_step;
  std::optional<double> rate;
  std::vector<CenterChange> tunings;
  std::vector<SampleGap> gaps;
  std::optional<BandAxis> band;
  std::size_t terms = 1;  ///< Powers summed in each value.

  /// Of the row's first sample, from the start of the recording, with the samples that it has lost.
  /// Without a rate, in samples.
  [[nodiscard]] double time(std::uint64_t row) const;
  [[nodiscard]] double row_seconds() const {
    return static_cast<double>(row_step) / rate.value_or(1);
  }
  /// Without a rate, in cycles a sample.
  [[nodiscard]] double bin_width() const {
    return band ? std::abs(band->step_hz) : rate.value_or(1) / static_cast<double>(length);
  }
  /// After so many bins, frequencies repeat.
  [[nodiscard]] std::size_t period() const { return band ? bins : length; }
  /// The frequency of bin 0, or the lowest of a band.
  [[nodiscard]] double center(std::uint64_t row) const;
  [[nodiscard]] std::int64_t signed_bin(std::size_t bin) const;
  [[nodiscard]] double frequency(std::uint64_t row, std::size_t bin) const;
  /// The bins of row 0 whose frequencies lie in the band.
  [[nodiscard]] std::vector<BinRange> bins_in(Band range) const;
  /// For rows in order of frequency.
  [[nodiscard]] FilterbankHeader header(Observation observation) const;
};

}  // namespace gpudyno::spectrum
