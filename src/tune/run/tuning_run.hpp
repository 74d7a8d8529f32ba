// Compiles ahead of the device, tries each configuration, and races the best.
#pragma once

#include <chrono>

#include "tune/run/limits.hpp"
#include "tune/run/standings.hpp"
#include "tune/search/schedule.hpp"
#include "view/progress.hpp"
#include "worker/inventory.hpp"

namespace gpudyno::tune {

struct SweepPlan {
  TuningProblem problem;
  std::vector<Configuration> valid;
  Sources sources;
  Spec device;
  std::string compiler;
  MeasureLimit measure_limit;
  Budget budget;
  std::chrono::steady_clock::time_point started;  ///< The budget's time runs from here.
  std::optional<Configuration> only;              ///< Then nothing else is tried.
  bool fresh = false;                             ///< Leaves an unfinished sweep behind.
};

struct Swept {
  Standings standings;
  /// Those that were timed again side by side on fresh data, fastest first. All are right.
  std::vector<Configuration> finalists;
  Limits limits;
  std::uint64_t resumed = 0;
};

/// After an interrupt it returns what there is, with an empty finalists.
Swept run_sweep(const SweepPlan& plan, Supervisor& supervisor, const ShowProgress& progress);

}  // namespace gpudyno::tune
