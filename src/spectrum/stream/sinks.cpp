#include "spectrum/stream/sinks.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/format.hpp"

#include "core/text.hpp"
#include "spectrum/stream/output_names.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t profiles_kept = 4;

void keep_best_profiles(std::vector<Profile>& best, std::size_t lane, std::span<const Hit> hits,
                        Sweep& sweep) {
  for (const Hit& hit : hits) {
    const auto place =
        std::ranges::find_if(best, [&](const Profile& one) { return one.pulse.score < hit.score; });
    best.insert(place, {hit});
    if (best.size() > profiles_kept) best.pop_back();
  }
  for (Profile& profile : best) {
    if (profile.values.empty()) profile.values = sweep.profile(lane, profile.pulse);
  }
}

}  // namespace

Sinks::Sinks(const Request& request, const std::vector<SinkLane>& lanes)
    : most_spikes_(request.sweep.most_spikes.value_or(std::numeric_limits<std::size_t>::max())) {
  for (const auto& [shape, options, rows, header] : lanes) {
    LaneSinks& lane = lanes_.emplace_back(shape);
    const Axes& axes = lane.search.axes;
    if (!request.page.empty()) lane.overview.emplace(axes, options);
    if (axes.band && request.searches && request.local())
      lane.band_search.emplace(axes, options, request.exclude);
    if (request.with_signals()) {
      lane.finder.emplace(axes, options, request.sweep,
                          [this, &lane, place = lanes_.size() - 1](const Signal& signal) {
                            lane.signals.add({&signal, 1});
                            if (signals_)
                              signals_->write(place, signals_->line(lane.search.axes, signal));
                          });
    }
    if (!request.spectra.empty())
      lane.spectra.emplace(name_for_length(request.spectra, axes.length), header, rows);
  }
  HitColumns columns{.units = lanes[0].axes.rate.has_value(), .merged = request.sweep.merge};
  if (!request.spikes.empty()) spikes_.emplace(request.spikes, lanes_.size(), columns);
  columns.pulse = true;
  if (!request.pulses.empty()) pulses_.emplace(request.pulses, lanes_.size(), columns);
  columns.signal = true;
  if (!request.signals.empty()) signals_.emplace(request.signals, lanes_.size(), columns);
}

std::optional<double> Sinks::threshold() const {
  return lanes_[0].band_search ? std::optional(lanes_[0].band_search->threshold()) : std::nullopt;
}

void Sinks::take_for_search(const RowBatch& rows, Steps& steps) {
  LaneSinks& lane = lanes_[rows.lane];
  const Axes& axes = lane.search.axes;
  if (lane.overview) lane.overview->add(rows);
  if (axes.band) {
    const bool last =
        rows.first_bin + std::max(rows.bins(), axes.band->coarse ? axes.length : 0) == axes.bins;
    steps.emplace_back([this, place = rows.lane, last,
                        batch = lane.band_search ? lane.band_search->search(rows)
                                                 : hits_in_slots(rows, axes.length)] {
      take_band_hits(place, batch, last);
    });
    return;
  }
  HitBatch batch = hits_in_slots(rows);
  std::string lines = spikes_ ? spikes_->lines(axes, batch.hits) : "";
  steps.emplace_back([this, &lane, rows, batch = std::move(batch), lines = std::move(lines)] {
    lane.tally.add(batch);
    if (lane.finder) lane.finder->add(batch.hits);
    if (spikes_) spikes_->write(rows.lane, lines);
  });
}

void Sinks::take_band_hits(std::size_t lane, const HitBatch& batch, bool last) {
  LaneSinks& mine = lanes_[lane];
  mine.gathered.join(batch);
  if (!last) return;
  HitBatch all = std::exchange(mine.gathered, {});
  if (mine.band_search) {
    mine.dropped_spikes += all.put_in_order(most_spikes_);
    mine.search.false_spikes +=
        mine.band_search->chance() * static_cast<double>(all.row_count * mine.search.axes.bins);
  } else {
    all.put_in_order(all.hits.size());
  }
  take_spikes(lane, std::exchange(all.hits, {}));
  mine.tally.add(all);
}

void Sinks::take_for_file(const RowBatch& rows, Steps& steps) {
  std::optional<SpectraFile>& file = lanes_[rows.lane].spectra;
  if (!file) return;
  file->write_early(rows);
  steps.emplace_back([&file, rows] { file->write(rows); });
}

void Sinks::take_spectra(const RowBatch& rows) {
  LaneSinks& lane = lanes_[rows.lane];
  if (lane.overview) lane.overview->add(rows);
  if (!lane.spectra) return;
  lane.spectra->write_early(rows);
  lane.spectra->write(rows);
}

void Sinks::take_spikes(std::size_t lane, std::span<const Hit> hits) {
  lanes_[lane].tally.spikes.add(hits);
  if (lanes_[lane].finder) lanes_[lane].finder->add(hits);
  if (spikes_) spikes_->write(lane, spikes_->lines(lanes_[lane].search.axes, hits));
}

void Sinks::take_pulses(std::size_t lane, std::span<const Hit> hits, Sweep& sweep) {
  LaneSinks& mine = lanes_[lane];
  mine.pulses.add(hits);
  if (mine.overview) keep_best_profiles(mine.search.profiles, lane, hits, sweep);
  if (pulses_) pulses_->write(lane, pulses_->lines(mine.search.axes, hits));
}

void Sinks::take_status(std::size_t lane, const LaneStatus& status) {
  LaneSinks& mine = lanes_[lane];
  mine.search.rates = status.rates;
  mine.search.pulse_rates = status.pulse_rates;
  mine.search.false_spikes = status.false_spikes;
  mine.search.dc_power = status.dc_power;
  mine.dropped_spikes = status.dropped_spikes;
  mine.search.segment = status.segment;
  mine.tally.add_rows(status.rows, status.spoiled_rows, status.first_spoiled_row);
}

std::vector<LaneResult> Sinks::finish(const Warn& warn) {
  std::vector<LaneResult> searches;
  for (LaneSinks& lane : lanes_) {
    LaneResult& search = searches.emplace_back(lane.search);
    lane.tally.finish(search, warn);
    search.pulses = lane.pulses.count();
    search.best_pulses = lane.pulses.best();
    if (lane.finder) lane.finder->finish();
    search.signals = lane.signals.count();
    search.best_signals = lane.signals.best();
    if (lane.dropped_spikes > 0) {
      warn(formatted("at length {}, --spikes-per-row dropped {}", search.axes.length,
                     count_of(lane.dropped_spikes, "weaker spike")));
    }
    if (lane.overview) search.picture = lane.overview->picture();
    if (lane.spectra) lane.spectra->finish();
  }
  if (signals_) signals_->finish();
  if (spikes_) spikes_->finish();
  if (pulses_) pulses_->finish();
  for (LaneSinks& lane : lanes_) {
    if (lane.spectra) lane.spectra->commit();
  }
  if (signals_) signals_->commit();
  if (spikes_) spikes_->commit();
  if (pulses_) pulses_->commit();
  return searches;
}

}  // namespace gpudyno::spectrum
