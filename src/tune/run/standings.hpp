#pragma once

#include <unordered_map>
#include <vector>

#include "tune/trial/trial.hpp"

namespace gpudyno::tune {

/// The outcomes of a tuning run, in the order of trying.
class Standings {
 public:
  /// Replaces any earlier outcome of the same configuration.
  void record(const Evaluation& outcome);

  /// Those that are wrong for other numbers than the oracle's, each with the data that showed it.
  [[nodiscard]] std::vector<std::pair<Configuration, Trial>> dissenters() const;
  [[nodiscard]] const std::vector<Evaluation>& all() const { return outcomes_; }
  /// Null if it has not been tried.
  [[nodiscard]] const Evaluation* find(Configuration configuration) const;
  /// The first that is right, or null: it stands in for a first configuration that fails.
  [[nodiscard]] const Evaluation* baseline() const;
  [[nodiscard]] std::optional<double> best_seconds() const { return best_seconds_; }

  /// The few fastest, whatever else is near enough to win, and the baseline.
  [[nodiscard]] std::vector<Configuration> finalists() const;

 private:
  std::vector<Evaluation> outcomes_;
  std::unordered_map<Configuration, std::size_t> positions_;
  std::optional<double> best_seconds_;
};

}  // namespace gpudyno::tune
