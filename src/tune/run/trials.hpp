// The parent's side of trial_job().
#pragma once

#include "tune/trial/trial.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno::tune {

/// Has a worker try candidates, and charges each crash or hang to the kernel that was running.
class Trials {
 public:
  /// Both must outlive it.
  Trials(Supervisor& supervisor, const TuningProblem& problem)
      : supervisor_(&supervisor), problem_(&problem) {}

  /// An outcome for each candidate; or, after a fault, only the culprit's, who may be the oracle;
  /// or none after an interrupt. Throws for a fault that is no candidate's.
  std::vector<Evaluation> run(const TrialOrder& order);
  /// For an order with a trial: a response for each candidate, whatever becomes of the workers.
  std::vector<Response> examine(TrialOrder order);

 private:
  Supervisor* supervisor_;
  const TuningProblem* problem_;
  bool worker_used_ = false;
};

}  // namespace gpudyno::tune
