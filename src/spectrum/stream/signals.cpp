#include "spectrum/stream/signals.hpp"

#include <cmath>
#include <utility>

#include "spectrum/detect/noise_law.hpp"
#include "spectrum/detect/rates.hpp"

namespace gpudyno::spectrum {
namespace {

TrackerOptions tracker_options(const Axes& axes, const Options& lane, const SweepOptions& sweep,
                               const Smear& smear) {
  const double row_span = smear.hit_seconds / smear.row_seconds;
  const double lobe = main_lobe(lane.window);
  // Rates are told apart once they move a tone by its own width within a row.
  return {.period = static_cast<double>(axes.period()),
          .tolerance = 2 + lobe / 2,
          .slope_error = ChirpRates(sweep, lane).count() > 1
                             ? (2 + 2 * lobe + smear.bins_crossed(smear.chirp_step)) / row_span
                             : HUGE_VAL,
          .row_span = row_span};
}

}  // namespace

SignalFinder::SignalFinder(const Axes& axes, const Options& lane, const SweepOptions& sweep,
                           Receiver receiver)
    : axes_(axes),
      smear_(lane, sweep.detector, 1, ChirpRates(sweep, lane).step()),
      deviations_(std::sqrt(static_cast<double>(axes.terms))),
      receiver_(std::move(receiver)),
      merger_(sweep.chirp_range > 0 && !sweep.merge ? std::optional(smear_) : std::nullopt,
              [this](std::span<const Hit> spikes) { take_merged(spikes); }),
      tracker_(tracker_options(axes, lane, sweep, smear_),
               [this](const SignalTrack& track) { receiver_(signal_of(track)); }) {}

void SignalFinder::add(std::span<const Hit> spikes) {
  for (const Hit& spike : spikes) merger_.add(spike);
  merger_.deliver(false);
}

void SignalFinder::take_merged(std::span<const Hit> spikes) {
  for (const Hit& spike : spikes) {
    if (spike.row != row_) close_row();
    row_ = spike.row;
    // Places count from 0 Hz, so that a signal is followed when the receiver is retuned.
    const double middle = smear_.middle_bin(spike);
    const auto bin = static_cast<std::size_t>(middle) % axes_.period();
    const double place =
        axes_.frequency(row_, bin) / axes_.bin_width() + middle - std::floor(middle);
    sightings_.push_back({place, spike.chirp * axes_.row_seconds() / axes_.bin_width(),
                          (spike.power - 1) * deviations_, spike.bin});
  }
}

void SignalFinder::close_row() {
  tracker_.add_row(row_, axes_.time(row_) / axes_.row_seconds(), std::exchange(sightings_, {}));
}

Signal SignalFinder::signal_of(const SignalTrack& track) const {
  const double drift = track.slope * axes_.bin_width() / axes_.row_seconds();
  return {.row = track.row,
          .bin = track.bin,
          .frequency = track.place * axes_.bin_width() - drift * smear_.hit_seconds / 2,
          .drift = drift + 0.0,  // Never a negative zero.
          .snr = static_cast<float>(track.snr),
          .duration = track.duration * axes_.row_seconds() + smear_.hit_seconds,
          .rows = track.sightings};
}

void SignalFinder::finish() {
  merger_.deliver(true);
  close_row();
  tracker_.finish();
}

}  // namespace gpudyno::spectrum
