#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "spectrum/stream/analyse.hpp"
#include "spectrum/stream/band_search.hpp"
#include "spectrum/stream/hits_file.hpp"
#include "spectrum/stream/overview.hpp"
#include "spectrum/stream/pipeline.hpp"
#include "spectrum/stream/signals.hpp"
#include "spectrum/stream/spectra_file.hpp"
#include "spectrum/stream/tally.hpp"

namespace gpudyno::spectrum {

struct SinkLane {
  Axes axes;
  Options options;
  std::optional<std::uint64_t> rows;  ///< That will come, if it is known.
  FilterbankHeader header;
};

/// Everything that rows and hits go into.
class Sinks {
 public:
  Sinks(const Request& request, const std::vector<SinkLane>& lanes);

  /// Of the first lane, if the search is done here.
  [[nodiscard]] std::optional<double> threshold() const;

  // From any thread, as a Consumer's rows.
  void take_for_search(const RowBatch& rows, Steps& steps);
  void take_for_file(const RowBatch& rows, Steps& steps);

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
    std::optional<BandSearch> band_search;
    HitBatch gathered;  ///< Of the rows whose last bins are still to come.
  };

  void take_band_hits(std::size_t lane, const HitBatch& batch, bool last);

  std::size_t most_spikes_;
  std::deque<LaneSinks> lanes_;
  std::optional<HitsFile> signals_;
  std::optional<HitsFile> spikes_;
  std::optional<HitsFile> pulses_;
};

}  // namespace gpudyno::spectrum
