#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "spectrum/detect/hit_merger.hpp"
#include "spectrum/detect/signal_tracker.hpp"
#include "spectrum/stream/analysis.hpp"

namespace gpudyno::spectrum {

/// Joins one length's spikes over rates and rows, and passes each signal on once it has ended.
class SignalFinder {
 public:
  using Receiver = std::function<void(const Signal&)>;

  /// `axes` must outlive it.
  SignalFinder(const Axes& axes, const Options& lane, const SweepOptions& sweep, Receiver receiver);
  SignalFinder(const SignalFinder&) = delete;
  SignalFinder& operator=(const SignalFinder&) = delete;

  /// In their order.
  void add(std::span<const Hit> spikes);
  void finish();

 private:
  void take_merged(std::span<const Hit> spikes);
  void close_row();
  [[nodiscard]] Signal signal_of(const SignalTrack& track) const;

  const Axes& axes_;
  Smear smear_;
  double deviations_;  // Standard deviations of a row's noise in its mean.
  Receiver receiver_;
  HitMerger merger_;
  SignalTracker tracker_;
  std::uint64_t row_ = 0;
  std::vector<Sighting> sightings_;
};

}  // namespace gpudyno::spectrum
