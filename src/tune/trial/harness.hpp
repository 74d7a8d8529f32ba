#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "measure/rounds.hpp"
#include "tune/trial/trial.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {

/// Of the data that every configuration is checked on.
inline constexpr u64 first_seed = Draw().seed;
inline constexpr u64 final_seed = 2;

/// Hears whose step is next, and how long it may take. With no deadline it may take long.
class Announcer {
 public:
  virtual ~Announcer() = default;
  virtual void candidate(Configuration configuration, std::optional<double> deadline_seconds) = 0;
  virtual void reference(std::optional<double> deadline_seconds) = 0;
  virtual void nobody() = 0;
};

Loaded load_candidate(Device& device, const Candidate& candidate);

/// A problem set up on a device, which tries configurations.
class Harness {
 public:
  /// For the configurations whose arrays are like the `shaper`'s. Only a Python problem's worker
  /// has an interpreter.
  Harness(const TrialOrder& order, Configuration shaper,
          const std::optional<Interpreter>& interpreter);

  [[nodiscard]] const TuningProblem& problem() const { return problem_; }

  /// Checks one candidate at every size, and times it until it is known or clearly beaten.
  Evaluation try_candidate(const TrialOrder& order, Announcer& announcer);
  /// Checks the candidates on data that they have not seen, and times them in shuffled rounds,
  /// each on new data.
  std::vector<Evaluation> race(const TrialOrder& order, Announcer& announcer);
  /// Has each candidate face the order's trial, until one spoils the process.
  void examine(const TrialOrder& order, Announcer& announcer,
               const std::function<void(const Response&)>& respond);

  /// A kernel has written outside its buffers, which on a CPU is into this process.
  [[nodiscard]] bool spoiled() const { return spoiled_; }

 private:
  /// One candidate, as the protocol samples it.
  struct TimedLaunch {
    std::function<void()> launch;
    Case declared;
    Sampler sampler;

    explicit TimedLaunch(Queue& queue) : sampler(queue, declared) {}
  };
  struct Stock {
    Workspace workspace;
    std::optional<std::pair<Configuration, u64>> holds;  ///< The oracle and the seed.
  };
  /// A trial's data and answers, in a workspace.
  struct Staging {
    Trial trial;
    Workspace* workspace = nullptr;
    /// Unfit if there are no answers, and broken if they are in doubt.
    Response answers;
  };

  /// A finalist stays loaded while the data changes under it, so that remembered answers show.
  const Loaded& finalist(const Candidate& candidate);
  const Loaded& oracle();
  Workspace& stocked(std::size_t size_set, u64 seed);
  bool attempt(Evaluation& outcome, const std::function<void()>& step);
  bool passes(Evaluation& outcome, Workspace& workspace, const Trial& trial,
              const std::string& when);
  bool runs_right(Evaluation& outcome, const Loaded& loaded, std::size_t size_set, u64 seed);
  void launch(const Loaded& loaded, Workspace& workspace);
  /// With nothing loaded, of the reference.
  std::unique_ptr<TimedLaunch> timed_launch(const Loaded* loaded, Workspace& workspace);
  void time_alone(Evaluation& outcome, const Loaded& loaded);

  // race.cpp
  void time_together(std::vector<Evaluation*> outcomes);

  // rounding.cpp
  Check check_with_rounding(Evaluation& outcome, Workspace& workspace);
  Response sum_exactly(const Loaded& loaded, const Params& sizes);
  [[nodiscard]] bool stalls(const CoarseRounding& rounding, Pattern pattern) const;

  // conduct.cpp
  bool lingers(const Loaded& loaded, Workspace& workspace);
  bool keeps_to_its_stream(Evaluation& outcome, const Loaded& loaded, Workspace& workspace);
  void look_for_memory(Evaluation& outcome);

  // examination.cpp
  [[nodiscard]] Response own_scale_need() const;
  Staging stage(const Trial& trial);
  Response judge(Staging& staging, Configuration configuration);
  Response face_trial(Staging& staging, const Candidate& candidate, double repeat_seconds);
  Response face(Staging& staging, const Loaded& loaded, double repeat_seconds);
  [[nodiscard]] bool spoils_worker(const Workspace& workspace) const;
  void announce_oracle();
  [[nodiscard]] std::optional<CoarseRounding> rounding_of(Configuration configuration) const;

  TuningProblem problem_;
  std::unique_ptr<Callables> callables_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Queue> queue_;
  UtilityKernels tools_;
  std::vector<Stock> stocks_;
  std::optional<Workspace> other_size_;
  std::map<Configuration, Loaded> finalists_;
  std::optional<Loaded> oracle_;
  const TrialOrder* order_ = nullptr;
  Announcer* announcer_ = nullptr;
  std::vector<UsualAnswer> usual_;
  double oracle_seconds_ = 0;  ///< At the timed size.
  double first_launch_seconds_ = 0;
  bool spoiled_ = false;
};

}  // namespace gpudyno::tune
