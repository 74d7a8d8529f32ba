// The work of `gpudyno spectrum`: from a recording to its files and an Analysis.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpudyno/sweep.hpp"
#include "spectrum/formats/recording.hpp"
#include "spectrum/stream/analysis.hpp"
#include "spectrum/stream/axes.hpp"

namespace gpudyno::spectrum {

struct Request {
  RecordingChoice source;
  std::string device;           ///< Empty: the one that will finish first.
  std::optional<double> start;  ///< In seconds.
  std::optional<double> duration;
  std::vector<std::size_t> lengths;          ///< Empty: 1024.
  std::vector<std::size_t> integrations{1};  ///< One for all lengths, or one for each.
  /// Its device, format, length, integration, rate and exclusions come from the rest of the
  /// request.
  Options options;
  std::optional<double> overlap_share;  ///< Of each length, in place of the options' overlap.
  std::vector<Band> exclude;
  std::optional<Detector> detector;  ///< Absent: `seti` for work units, else `local`.
  SweepOptions sweep;                ///< Without its lanes and its detector.

  /// analyse() clears it for a telescope's band of which only the spectra are wanted.
  bool searches = true;

  // Empty names are not written. The page is the caller's to write, from the Analysis.
  std::string spectra;
  std::string signals;
  std::string spikes;
  std::string pulses;
  std::string page;

  [[nodiscard]] bool chirps() const { return sweep.chirp != 0 || sweep.chirp_range != 0; }
  [[nodiscard]] bool local() const { return sweep.detector == Detector::local; }
  [[nodiscard]] bool with_signals() const { return searches && (local() || !signals.empty()); }
  /// Whether it asks for what only a Sweep can do, to one input of one channel.
  [[nodiscard]] bool needs_sweep() const { return sweep.whiten || sweep.pulses || chirps(); }
};

/// All are called on the caller's thread only.
struct AnalysisObserver {
  Warn warn;
  /// Samples done, and how many there are if that is known. Called at least ten times per second.
  std::function<void(std::uint64_t, std::optional<std::uint64_t>)> progress;
  /// Before a sweep over several rates, how many they are.
  std::function<void(const std::string&)> announce;
};

/// Throws Error, and then leaves no file behind. When interrupted, it saves what is finished.
Analysis analyse(Request request, const AnalysisObserver& observer);

}  // namespace gpudyno::spectrum
