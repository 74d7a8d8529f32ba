// When to stop warming up and when to stop sampling.
#pragma once

#include <vector>

namespace gpudyno {

/// How much time a case gets.
struct Effort {
  double sample_seconds = 5e-3;  ///< Rounds are added until a sample lasts about this long.
  double warm_up_seconds = 0.1;  ///< At most.
  double budget_seconds = 0.25;  ///< Once the fewest samples are taken, at most.
  double tight_spread = 0.002;   ///< An interval this narrow ends sampling early.

  /// For a run of headlines alone, which has to be over in seconds.
  static Effort headlines() { return {.budget_seconds = 0.15}; }
  /// The same for a CPU, whose times seldom settle or come that tight, however long they are taken.
  static Effort cpu_headlines() { return {.warm_up_seconds = 0.02, .budget_seconds = 0.05}; }
  static Effort quick() { return {2e-3, 0.01, 0.02, 0.01}; }
};

/// Whether these times, oldest first, have stopped changing, or the time for that is spent.
bool warmed_up(const std::vector<double>& seconds, const Effort& effort);

/// Whether these samples are enough: the interval is tight, or the time is spent.
bool sampled_enough(const std::vector<double>& seconds, const Effort& effort);

}  // namespace gpudyno
