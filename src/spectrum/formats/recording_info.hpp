#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spectrum/formats/encoding.hpp"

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

struct RecordingInfo {
  std::string kind = "raw";  ///< "raw", "WAV", "SigMF", "NumPy" or "SETI@home".
  Encoding encoding;
  std::uint64_t channels = 1;
  std::uint64_t channel = 0;  ///< The one that is read.
  std::optional<double> rate;
  std::vector<CenterChange> tunings;  ///< In order; empty when the frequency is unknown.
  std::vector<SampleGap> gaps;        ///< In order.
  /// The share of a complex spectrum, at its top, that stands for negative frequencies.
  double negative_share = 0.5;
  std::optional<std::uint64_t> samples;  ///< Absent for a pipe.
  std::vector<std::string> files;        ///< All that the recording is read from.
};

}  // namespace gpudyno::spectrum
