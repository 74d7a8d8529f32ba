// What is left of a recording once it has streamed by: all that the summary and the page show.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpudyno/sweep.hpp"
#include "spectrum/formats/recording_info.hpp"
#include "spectrum/stream/axes.hpp"

namespace gpudyno::spectrum {

/// Powers, never decibels. Columns run from the lowest frequency up. A cell is the largest power
/// in it, or 0 if none was finite.
struct Picture {
  std::size_t bins_per_column = 1;
  std::uint64_t rows_per_line = 1;
  std::vector<float> waterfall;  ///< Lines of mean.size() cells.
  std::vector<float> mean;       ///< Of each bin over time; then the largest in each column.
};

struct Profile {
  Hit pulse;
  std::vector<float> values;  ///< One period, over the bin's mean.
};

/// A signal's spikes, joined over rows and rates. Without a rate, time is in samples.
struct Signal {
  std::uint64_t row = 0;  ///< Of its first spike.
  std::uint32_t bin = 0;
  double frequency = 0;  ///< At that row's first sample.
  double drift = 0;
  float snr = 0;  ///< Its spikes' mean excess over the noise, in standard deviations of one row.
  double duration = 0;
  std::uint64_t rows = 0;  ///< That have a spike of it.

  [[nodiscard]] float strength() const { return snr; }
};

/// The search at one length.
struct LaneResult {
  Axes axes;
  std::uint64_t rows = 0;
  std::uint64_t spikes = 0;
  std::vector<Hit> strongest;  ///< The strongest first; of a flood, only the top.
  Picture picture;             ///< Empty unless a page was asked for.

  std::uint64_t signals = 0;
  std::vector<Signal> best_signals;  ///< As `strongest`.
  double false_spikes = 0;           ///< These two are as in LaneStatus.
  double dc_power = 0;

  std::uint64_t rates = 1;
  std::uint64_t pulse_rates = 0;
  std::size_t segment = 0;  ///< 0 if pulses were not searched for.
  std::uint64_t pulses = 0;
  std::vector<Hit> best_pulses;   ///< As `strongest`, by score.
  std::vector<Profile> profiles;  ///< Of the very best, if a page was asked for.
};

struct Analysis {
  std::string name;
  RecordingInfo info;
  std::string device;
  std::string device_name;
  Options options;                        ///< Of the first length, with the threshold filled in.
  std::optional<double> overlap_share;    ///< Of each length, if it was given so.
  SweepOptions sweep;                     ///< Without its lanes.
  std::vector<std::size_t> integrations;  ///< Of each length.
  std::string coarse_origin;              ///< Of a filterbank, as it has it.
  bool searched = true;
  bool with_signals = false;
  bool partial = false;  ///< It was interrupted before the recording's end.
  std::uint64_t samples = 0;
  std::uint64_t bytes = 0;  ///< That those samples take up in the recording.
  double seconds = 0;       ///< From opening the recording to closing the outputs.
  double device_start_seconds = 0;
  std::optional<double> search_seconds;  ///< Of a sweep, without starting and reading.
  std::vector<LaneResult> searches;
};

}  // namespace gpudyno::spectrum
