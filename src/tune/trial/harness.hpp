#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tune/trial/trial.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {

/// Hears whose step is next, and how long it may take.
class Announcer {
 public:
  virtual ~Announcer() = default;
  virtual void candidate(Configuration configuration, std::optional<double> deadline_seconds) = 0;
  virtual void reference() = 0;
  virtual void nobody() = 0;
};

/// A problem set up on a device, which tries configurations.
class Harness {
 public:
  explicit Harness(const TrialOrder& order);

  /// Checks one candidate at every size, and times it until it is known or clearly beaten.
  Outcome try_candidate(const TrialOrder& order, Announcer& announcer);
  /// Checks the candidates on data that they have not seen, and times them in shuffled rounds.
  std::vector<Outcome> race(const TrialOrder& order, Announcer& announcer);

  /// A kernel has written outside its buffers, which on a CPU is into this process.
  [[nodiscard]] bool spoiled() const { return spoiled_; }

 private:
  struct Runner;
  struct Stock {
    Workspace workspace;
    std::optional<std::pair<Configuration, u64>> holds;  ///< The oracle and the seed.
  };

  Loaded load(const Candidate& candidate);
  Workspace& stocked(std::size_t size_set, u64 seed);
  bool attempt(Outcome& outcome, const std::function<void()>& step);
  bool passes(Outcome& outcome, Workspace& workspace);
  bool runs_right(Outcome& outcome, const Loaded& loaded, std::size_t size_set, u64 seed);
  std::unique_ptr<Runner> runner_for(const Loaded& loaded, Workspace& workspace);
  void time_alone(Outcome& outcome, const Loaded& loaded);

  TuningProblem problem_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Queue> queue_;
  UtilityKernels tools_;
  std::vector<Stock> stocks_;
  const TrialOrder* order_ = nullptr;
  Announcer* announcer_ = nullptr;
  std::string weakness_;  ///< Of the check at the timed size.
  double first_launch_seconds_ = 0;
  bool spoiled_ = false;
};

}  // namespace gpudyno::tune
