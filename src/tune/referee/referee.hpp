// Decides whether a configuration may be crowned. It knows the problem, and nothing of what a
// kernel is made from: a TrialRunner does the running.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <vector>

#include "tune/referee/trial.hpp"

namespace gpudyno::tune {

class TrialRunner {
 public:
  virtual ~TrialRunner() = default;
  /// The first configuration that is right so far.
  virtual Configuration baseline() = 0;
  /// A response for each, held against the reference, or else the `oracle`, or else the baseline. A
  /// crash or a hang is a response too. The first is the likely winner, and gets the most launches.
  virtual std::vector<Response> run(const Trial& trial,
                                    const std::vector<Configuration>& configurations,
                                    std::optional<Configuration> oracle) = 0;
  /// Says which trials at other sizes are about to be run, in case each takes compiling.
  virtual void expect(const std::vector<std::pair<Trial, std::vector<Configuration>>>& /*trials*/) {
  }
  /// A memcheck or a racecheck. It may go on while other trials run.
  virtual std::future<Response> inspect(const Trial& trial, Configuration configuration) = 0;
  /// Of the time that was last measured for it.
  virtual Response speed(Configuration configuration) = 0;
};

/// What became of one trial.
struct Ruling {
  enum class Kind : std::uint8_t { passed, excused, refused };

  Trial trial;
  Kind kind = Kind::passed;
  std::string reason;    ///< Unless passed.
  bool astray = false;   ///< Excused, but the kernel is not to be used there.
  bool dissent = false;  ///< Refused for other numbers than the oracle's.
};

class Referee {
 public:
  /// Both must outlive it.
  Referee(const TuningProblem& problem, TrialRunner& runner)
      : problem_(&problem), runner_(&runner) {}

  /// The trials that cost least for what they catch: speed, and those that have refused another.
  void screen(const std::vector<Configuration>& finalists);
  /// Every trial that they have not faced yet. The first is the one to be crowned, and it alone is
  /// inspected. After an interrupt some trials are missing.
  void examine(const std::vector<Configuration>& finalists);

  /// With no reference: whether most configurations agree with each other and not with the
  /// baseline, in words, or nothing. Each dissenter comes with the trial in which it differed.
  std::string outvote(const std::vector<std::pair<Configuration, Trial>>& dissenters,
                      std::size_t agreeing);
  /// For when the baseline that it was held against has fallen.
  void forget(Configuration configuration) { rulings_.erase(configuration); }

  /// Null unless it has been refused.
  [[nodiscard]] const Ruling* refusal(Configuration configuration) const;
  /// In the order of the trials.
  [[nodiscard]] std::vector<Ruling> rulings(Configuration configuration) const;

 private:
  [[nodiscard]] const Ruling* ruling(Configuration configuration, const Trial& trial) const;
  [[nodiscard]] std::vector<Trial> sizes_for(Configuration configuration) const;
  void hold(const Trial& trial, std::vector<Configuration> configurations);
  void hold_sizes(const std::vector<Configuration>& finalists);
  void hold_speed(Configuration configuration);
  void rule(Configuration configuration, const Trial& trial, const Response& response,
            const std::function<Response()>& baseline_response);
  [[nodiscard]] Params inspection_size(Configuration configuration) const;
  void rule_inspection(Configuration configuration, Trial trial, Response response);

  const TuningProblem* problem_;
  TrialRunner* runner_;
  std::map<Configuration, std::vector<Ruling>> rulings_;
  std::vector<Trial> fatal_;  ///< That have refused some configuration.
};

}  // namespace gpudyno::tune
