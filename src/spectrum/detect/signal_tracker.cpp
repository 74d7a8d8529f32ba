#include "spectrum/detect/signal_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpudyno::spectrum {
namespace {

constexpr double least_patience_rows = 256;
/// With more, as noise makes at a very low threshold, a signal ends after a few rows without a hit.
constexpr std::size_t most_open_tracks = 16384;
constexpr double widest_guess_bins = 16;
constexpr std::size_t most_compared = 2048;

}  // namespace

void SignalTracker::LineFit::add(double at, double seen, double kept) {
  weight = weight * kept + 1;
  const double later = at - time;
  time += later / weight;
  place += (seen - place) / weight;
  time_squares = time_squares * kept + later * (at - time);
  products = products * kept + later * (seen - place);
}

/// Links the track to the sightings, which are in order, that lie where it may have got to.
void SignalTracker::offer(std::size_t track, double time, std::span<const Sighting> sightings) {
  const OpenTrack& open = open_[track];
  const double gap = time - open.last_time;
  // With `turning`, half of a sighting's change of slope counts towards its place.
  const auto look = [&](double expected, double doubt, double penalty, double turning = 0) {
    const double reach = options_.tolerance + doubt;
    const double widest = reach + turning * gap / 2;
    const double turns = std::round((expected - sightings.front().place) / options_.period);
    for (const double turn : {turns - 1, turns}) {
      const double shift = turn * options_.period;
      auto near =
          std::ranges::lower_bound(sightings, expected - shift - widest, {}, &Sighting::place);
      for (; near != sightings.end() && near->place + shift <= expected + widest; ++near) {
        const double turned = turning > 0 ? near->slope - open.last_slope : 0;
        const double error = std::abs(near->place + shift - expected - turned * gap / 2);
        if (error > reach || std::abs(turned) > turning) continue;
        // An established track that was just seen goes before a stray hit.
        const double cost = error / 2 + penalty + std::log(gap + 1) / 4 +
                            2 / static_cast<double>(open.track.sightings);
        links_.push_back(
            {cost, track, static_cast<std::size_t>(near - sightings.begin()), near->place + shift});
      }
    }
  };
  const auto span_of = [](const LineFit& fit) {
    return std::sqrt(12 * fit.time_squares / fit.weight);
  };
  const auto follow = [&](const LineFit& fit, double penalty) {
    const double span = span_of(fit);
    if (std::abs(fit.slope()) * span <= options_.tolerance / 2) return false;
    look(fit.place + fit.slope() * (time - fit.time),
         std::min(gap * (2 / span + 0.1 * std::abs(fit.slope())), widest_guess_bins), penalty);
    return true;
  };

  const bool moving = follow(open.recent, 0);
  const bool close = gap <= 8 * options_.row_span;
  const bool young = span_of(open.recent) <= 2 * options_.row_span;
  if (close) follow(open.latest, 0.5);
  if (!moving) look(open.recent.place, 0, 0);
  if (!moving || close || open.track.sightings < 8)
    look(open.last_place, std::min(gap / (span_of(open.recent) + 4), 2.0), moving ? 1 : 0.25);
  // A young signal's drift is known only from its rate, or not at all.
  const double slope = open.last_slope;
  if (std::isfinite(options_.slope_error) && (young || (close && moving))) {
    look(open.last_place + slope * gap, std::min(options_.slope_error * gap / 2, widest_guess_bins),
         0.5, 2 * options_.slope_error + std::abs(slope) / 2);
  } else if (young && gap < 1.5) {
    look(open.last_place + slope * gap, widest_guess_bins / 2 / options_.row_span, 1);
  }
}

/// A signal that bends, or fills only part of a row, makes hits at far other rates, which merging
/// leaves. Each of them crosses the signal's own line within the row.
bool SignalTracker::is_echo(const Sighting& sighting, double time,
                            std::span<const Sighting> sightings) const {
  if (!std::isfinite(options_.slope_error) || sightings.size() + open_.size() > most_compared)
    return false;
  const auto crosses = [&](const Sighting& other) {
    const double apart = std::abs(other.slope - sighting.slope);
    return other.snr > sighting.snr && apart > options_.slope_error &&
           std::abs(std::remainder(other.place - sighting.place, options_.period)) <=
               apart * options_.row_span / 2 + 2 * options_.tolerance;
  };
  return std::ranges::any_of(sightings, crosses) ||
         std::ranges::any_of(open_, [&](const OpenTrack& open) {
           const LineFit& fit = open.recent;
           return open.track.sightings > 1 && time - open.last_time <= 32 * options_.row_span &&
                  crosses(
                      {fit.place + fit.slope() * (time - fit.time), fit.slope(), open.track.snr});
         });
}

void SignalTracker::extend(OpenTrack& open, double time, double place, const Sighting& sighting) {
  open.last_time = time;
  open.last_place = place;
  open.whole.add(time, place, 1);
  open.recent.add(time, place, 0.9);
  open.latest.add(time, place, 0.5);
  open.last_slope = sighting.slope;
  open.track.snr += (sighting.snr - open.track.snr) / static_cast<double>(++open.track.sightings);
  if (open.track.sightings > 1 && sighting.snr <= open.best_snr) return;
  open.best_snr = sighting.snr;
  open.best_slope = sighting.slope;
}

void SignalTracker::pass_on(OpenTrack& open) {
  SignalTrack& track = open.track;
  track.duration = open.last_time - open.first_time;
  // Over a row or two, a rate tells more than whole bins do.
  const bool by_rate = track.sightings == 1 || (std::isfinite(options_.slope_error) &&
                                                track.duration < 2 * options_.row_span);
  track.slope = by_rate ? open.best_slope : open.whole.slope();
  track.place = open.whole.place + track.slope * (open.first_time - open.whole.time);
  receiver_(track);
}

void SignalTracker::add_row(std::uint64_t row, double time, std::vector<Sighting> sightings) {
  if (sightings.empty()) return;
  const bool flooded = open_.size() > most_open_tracks;
  std::erase_if(open_, [&](OpenTrack& open) {
    const double patience =
        options_.row_span * (flooded ? 2 : least_patience_rows) + open.last_time - open.first_time;
    const bool gone = time - open.last_time > patience;
    if (gone) pass_on(open);
    return gone;
  });

  std::ranges::sort(sightings, {}, &Sighting::place);
  links_.clear();
  for (std::size_t track = 0; track < open_.size(); ++track) offer(track, time, sightings);
  std::ranges::stable_sort(links_, {}, &TrackLink::cost);
  std::vector<bool> placed(sightings.size());
  for (const TrackLink& link : links_) {
    OpenTrack& open = open_[link.track];
    if (placed[link.sighting] || open.last_time == time) continue;
    placed[link.sighting] = true;
    extend(open, time, link.place, sightings[link.sighting]);
  }
  for (std::size_t i = 0; i < sightings.size(); ++i) {
    if (placed[i] || is_echo(sightings[i], time, sightings)) continue;
    open_.push_back({.track = {row, sightings[i].bin}, .first_time = time});
    extend(open_.back(), time, sightings[i].place, sightings[i]);
  }
}

void SignalTracker::finish() {
  std::ranges::stable_sort(open_, std::greater(),
                           [](const OpenTrack& open) { return open.track.snr; });
  for (OpenTrack& open : open_) pass_on(open);
  open_.clear();
}

}  // namespace gpudyno::spectrum
