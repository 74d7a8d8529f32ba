// Each configuration's build, and whether it can be launched.
#pragma once

#include <map>

#include "tune/compile/compilers.hpp"
#include "tune/compile/signature.hpp"
#include "tune/run/tuning_run.hpp"
#include "tune/trial/trial.hpp"

namespace gpudyno::tune {

class Builds {
 public:
  /// The plan must outlive it.
  Builds(const TuningPlan& plan, const std::filesystem::path& folder);

  [[nodiscard]] std::size_t width() const { return compilers_.width(); }

  /// Starts it, unless that is done. For a Python callable it is a first call, at these sizes.
  std::shared_future<Build> start(Configuration configuration, double deadline_seconds,
                                  const Params& sizes = {});
  /// Waits for it. A callable that was not started is left to compile in its trial.
  Build get(Configuration configuration, const Params& sizes = {});

  /// Until no callable is being warmed up.
  void wait() const;

  /// What its build alone makes of a configuration, if that is a failure. Until one has fitted,
  /// arguments that do not fit are taken for the problem's mistake, and thrown.
  std::optional<Evaluation> objection_to(Configuration configuration, bool resumed);
  /// Throws alike for a callable's results.
  void require_fit(const Evaluation& outcome, bool resumed);
  /// Tells a worker how the reference was built. Throws if a host function does not compile.
  void add_reference(TrialOrder& order);

 private:
  [[nodiscard]] std::vector<Operand> operands_of(std::size_t kernel) const;

  const TuningPlan* plan_;
  const TuningProblem* problem_;
  Typedefs typedefs_;
  Compilers compilers_;
  std::map<std::pair<Configuration, Params>, std::shared_future<Build>> warmed_;
  std::shared_future<Build> host_reference_;
  bool some_fitted_ = false;
};

}  // namespace gpudyno::tune
