// Where a row and a bin lie in seconds and hertz.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gpudyno/spectrum.hpp"
#include "spectrum/formats/recording_info.hpp"

namespace gpudyno::spectrum {

/// In Hz, both ends included.
struct Band {
  double low = 0;
  double high = 0;
};

struct Axes {
  Axes(const RecordingInfo& info, const Options& options, std::uint64_t start);

  std::size_t length;
  std::size_t bins;
  std::size_t negative_bins;  ///< The last ones, in FFT order.
  std::uint64_t first_sample;
  std::uint64_t row_step;
  std::optional<double> rate;
  std::vector<CenterChange> tunings;
  std::vector<SampleGap> gaps;

  /// Of the row's first sample, from the start of the recording, with the samples that it has lost.
  /// Without a rate, in samples.
  [[nodiscard]] double time(std::uint64_t row) const;
  [[nodiscard]] double row_seconds() const {
    return static_cast<double>(row_step) / rate.value_or(1);
  }
  /// Without a rate, in cycles a sample.
  [[nodiscard]] double bin_width() const { return rate.value_or(1) / static_cast<double>(length); }
  /// The frequency of bin 0.
  [[nodiscard]] double center(std::uint64_t row) const;
  [[nodiscard]] std::int64_t signed_bin(std::size_t bin) const;
  [[nodiscard]] double frequency(std::uint64_t row, std::size_t bin) const;
  /// The bins of row 0 whose frequencies lie in the band.
  [[nodiscard]] std::vector<BinRange> bins_in(Band band) const;
};

}  // namespace gpudyno::spectrum
