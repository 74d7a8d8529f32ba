#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "spectrum/stream/analyse.hpp"
#include "spectrum/stream/hits_file.hpp"
#include "spectrum/stream/overview.hpp"
#include "spectrum/stream/pipeline.hpp"
#include "spectrum/stream/signals.hpp"
#include "spectrum/stream/spectra_file.hpp"
#include "spectrum/stream/tally.hpp"

namespace gpudyno::spectrum {

/// Everything that rows and hits go into.
class Sinks {
 public:
  Sinks(const Request& request, const RecordingInfo& info, const StreamJob& job);

  /// From a BlockPipeline: the rows and their spikes.
  void take(const RowBatch& rows, Steps& steps);

  // From a Sweep.
  void take_spectra(const RowBatch& rows);
  void take_spikes(std::size_t lane, std::span<const Hit> hits);
  void take_pulses(std::size_t lane, std::span<const Hit> hits, Sweep& sweep);
  void take_status(std::size_t lane, const LaneStatus& status);

  /// No file appears until all of them have been written to the end.
  std::vector<LaneResult> finish(const Warn& warn);

 private:
  struct LaneSinks {
    explicit LaneSinks(Axes axes) : search{std::move(axes)} {}

    LaneResult search;
    Tally tally;
    Strongest<Hit> pulses;
    Strongest<Signal> signals;
    std::optional<SignalFinder> finder;
    std::uint64_t dropped_spikes = 0;
    std::optional<SpectraFile> spectra;
    std::optional<Overview> overview;
  };

  std::deque<LaneSinks> lanes_;
  std::optional<HitsFile> signals_;
  std::optional<HitsFile> spikes_;
  std::optional<HitsFile> pulses_;
};

}  // namespace gpudyno::spectrum
