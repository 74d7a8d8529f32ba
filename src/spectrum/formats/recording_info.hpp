#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spectrum/formats/encoding.hpp"
#include "spectrum/formats/observation.hpp"

namespace gpudyno::spectrum {

/// Takes a warning. Called from any thread.
using Warn = std::function<void(const std::string&)>;

/// From `sample` on, bin 0 is at `hz`.
struct CenterChange {
  std::uint64_t sample = 0;
  double hz = 0;
};

/// Just before `sample` the recorder lost samples, which brings them to `lost` in all.
struct SampleGap {
  std::uint64_t sample = 0;
  std::uint64_t lost = 0;
};

/// What is read of a telescope's band, which comes cut into coarse channels.
struct CoarseChannels {
  std::uint64_t channels = 1;  ///< From RecordingInfo::channel on.
  double step_hz = 0;          ///< Negative for a lower sideband.
  std::uint64_t antennas = 1;
  std::uint64_t polarisations = 1;
  std::uint64_t bits = 8;  ///< Of I or Q, as stored.
};

struct RecordingInfo {
  std::string kind = "raw";  ///< "raw", "WAV", "SigMF", "NumPy", "SETI@home" or "GUPPI RAW".
  Encoding encoding;
  std::uint64_t channels = 1;
  std::uint64_t channel = 0;  ///< The first or only one that is read.
  std::optional<double> rate;
  std::vector<CenterChange> tunings;  ///< In order; empty when the frequency is unknown.
  std::vector<SampleGap> gaps;        ///< In order.
  /// The share of a complex spectrum, at its top, that stands for negative frequencies.
  double negative_share = 0.5;
  std::optional<std::uint64_t> samples;  ///< Absent for a pipe.
  std::vector<std::string> files;        ///< All that the recording is read from.
  std::optional<CoarseChannels> coarse;
  Observation observation;

  [[nodiscard]] std::size_t channels_read() const { return coarse ? coarse->channels : 1; }
  /// So many samples lie side by side for each time, and their powers add up.
  [[nodiscard]] std::size_t inputs() const {
    return coarse ? coarse->antennas * coarse->polarisations : 1;
  }
  /// What so many times take up in the recording.
  [[nodiscard]] std::uint64_t stored_bytes(std::uint64_t times) const {
    if (coarse) return times * coarse->channels * inputs() * coarse->bits / 4;
    return times * channels * encoding.parts() * encoding.part_bytes;
  }
};

}  // namespace gpudyno::spectrum
