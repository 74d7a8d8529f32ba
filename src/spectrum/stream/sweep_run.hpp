// Streams a recording through a Sweep, for the local detector, whitening, chirps and pulses.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "gpudyno/sweep.hpp"
#include "spectrum/stream/clipping.hpp"
#include "spectrum/stream/non_finite.hpp"
#include "spectrum/stream/sample_feed.hpp"
#include "spectrum/stream/sinks.hpp"

namespace gpudyno::spectrum {

/// The work for one sample of this lane, in transformed points or the like.
double sweep_cost(const Request& request, const Options& lane, std::uint64_t samples);

class SweepRun {
 public:
  /// Checks the options, and says what will be searched.
  SweepRun(const Request& request, Recording& recording, Device& device, const StreamJob& job,
           const AnalysisObserver& observer);

  [[nodiscard]] double threshold() const { return sweep_.status(0).threshold; }
  /// Searched, at the shortest length.
  [[nodiscard]] std::uint64_t rows() const { return sweep_.status(0).rows; }
  /// Spent in the search, and not in waiting for samples.
  [[nodiscard]] double search_seconds() const { return search_seconds_; }
  /// Whether an interrupt ended the search before it had caught up with the samples.
  [[nodiscard]] bool cut_short() const { return cut_short_; }
  /// Once only. Returns the number of samples. `tick` is as in Consumer.
  std::uint64_t run(Sinks& sinks, NonFinite& non_finite,
                    const std::function<void(std::uint64_t)>& tick);

 private:
  SweepListener listener();
  void tick();
  void announce_rates() const;
  void check_segments(std::uint64_t samples) const;
  void timed(const std::function<void()>& work);

  const Request& request_;
  Recording& recording_;
  const StreamJob& job_;
  const AnalysisObserver& observer_;
  Sinks* sinks_ = nullptr;
  std::function<void(std::uint64_t)> tick_;
  std::uint64_t searched_ = 0;
  double search_seconds_ = 0;
  std::uint64_t samples_ = 0;
  Clipping clipping_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  bool cut_short_ = false;
  Sweep sweep_;
  SampleFeed feed_;
};

}  // namespace gpudyno::spectrum
