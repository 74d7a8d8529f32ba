// Compiles ahead of the device, tries each configuration, races the best and has them refereed.
#pragma once

#include <chrono>

#include "tune/referee/referee.hpp"
#include "tune/run/limits.hpp"
#include "tune/run/standings.hpp"
#include "tune/search/schedule.hpp"
#include "view/progress.hpp"
#include "worker/inventory.hpp"

namespace gpudyno::tune {

struct TuningPlan {
  TuningProblem problem;
  std::vector<Configuration> valid;
  Sources sources;
  Fingerprint data_files;
  Spec device;
  std::string compiler;
  MeasureLimit measure_limit;
  SearchBudget budget;
  std::chrono::steady_clock::time_point started;  ///< The budget's time runs from here.
  std::optional<Configuration> only;              ///< Then nothing else is tried.
  bool fresh = false;                             ///< Leaves an unfinished tuning run behind.
};

struct TuningOutcome {
  Standings standings;
  /// Those that were timed again side by side on fresh data, fastest first. The first has passed
  /// the referee.
  std::vector<Configuration> finalists;
  std::vector<Ruling> rulings;  ///< The winner's.
  std::string outvoted;         ///< Why the baseline is not trusted, so that none wins; or empty.
  MeasuredLimits limits;
  std::uint64_t resumed = 0;
  std::string compiler;  ///< Its name, if nvcc stood in for NVRTC.
};

/// After an interrupt it returns what there is, with no finalists.
TuningOutcome run_tuning(const TuningPlan& plan, Supervisor& supervisor,
                         const ShowProgress& progress);

}  // namespace gpudyno::tune
