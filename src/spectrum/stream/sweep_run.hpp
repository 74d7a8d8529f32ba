// Streams a recording through a Sweep, for whitening, chirps and pulses.
#pragma once

#include <functional>
#include <optional>

#include "gpudyno/sweep.hpp"
#include "spectrum/stream/non_finite.hpp"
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
  /// Spent in the search, and not in waiting for samples.
  [[nodiscard]] double search_seconds() const { return search_seconds_; }
  /// Once only. Returns the number of samples. `tick` is as in Consumer.
  std::uint64_t run(Sinks& sinks, NonFinite& non_finite,
                    const std::function<void(std::uint64_t)>& tick);

 private:
  SweepListener listener();
  void announce_rates() const;
  void warn_of_coarse_step() const;
  void warn_of_dropout(std::uint64_t first, const Input& input);
  void check_segments(std::uint64_t samples) const;
  void timed(const std::function<void()>& work);

  const Request& request_;
  Recording& recording_;
  Device& device_;
  const StreamJob& job_;
  const AnalysisObserver& observer_;
  Sinks* sinks_ = nullptr;
  std::function<void(std::uint64_t)> tick_;
  std::uint64_t searched_ = 0;
  double search_seconds_ = 0;
  bool dropout_seen_ = false;
  Sweep sweep_;
};

}  // namespace gpudyno::spectrum
