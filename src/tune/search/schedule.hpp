// What is tried next, and when to stop.
#pragma once

#include <optional>
#include <random>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tune/search/surrogate.hpp"

namespace gpudyno::tune {

/// When tries are counted, no more than this many wait for their times.
inline constexpr std::size_t tries_in_flight = 8;

/// Chooses what to try when not everything can be: first at random, then by Bayesian optimisation.
/// Given time, it proposes each configuration once.
class GuidedSearch {
 public:
  /// Both must outlive it. `valid` is in rising order.
  GuidedSearch(const SearchSpace& space, const std::vector<Configuration>& valid,
               std::uint64_t seed)
      : space_(&space), valid_(&valid), random_(seed) {}

  /// Empty when nothing is left. Several proposals may wait for their times.
  std::optional<Configuration> propose();
  /// Keeps it from being proposed.
  void take(Configuration configuration) { speeds_.try_emplace(configuration); }
  /// No time: it failed.
  void learn(Configuration configuration, std::optional<double> seconds);

 private:
  Configuration any_untaken();
  void add_neighbours(Configuration configuration, std::set<Configuration>& to);
  void rebuild_model();

  const SearchSpace* space_;
  const std::vector<Configuration>* valid_;
  std::mt19937_64 random_;
  /// Of all that are taken: empty while one waits, and zero if it failed.
  std::unordered_map<Configuration, std::optional<double>> speeds_;
  std::vector<Configuration> learned_;
  std::optional<Surrogate> model_;
  std::size_t rebuild_at_ = 0;  ///< When the model has observed this many.
};

struct SearchBudget {
  std::optional<double> seconds;
  std::optional<std::uint64_t> tries;
};

/// Reads "60s" or "10m", a count such as "200", or a share of the `valid` configurations such as
/// "5%". Empty text is no limit. Throws an input Error.
SearchBudget parse_budget(std::string_view text, std::uint64_t valid);
/// Ends with the first of them.
SearchBudget tightest_budget(const std::vector<std::string>& texts, std::uint64_t valid);

/// Starts with the baseline. Then it goes through everything in order if the budget is sure to
/// allow that, and otherwise searches.
class Schedule {
 public:
  /// Both must outlive it. `valid` is in rising order.
  Schedule(const SearchSpace& space, const std::vector<Configuration>& valid, SearchBudget budget,
           std::uint64_t seed);

  /// How many tries may wait for their times, given so many compilers.
  [[nodiscard]] std::size_t lookahead(std::size_t compilers) const;
  /// The most that it will hand out.
  [[nodiscard]] std::uint64_t most_tries() const { return most_tries_; }

  /// Empty when the space or the count is used up. Time is the caller's to watch.
  std::optional<Configuration> next();
  /// Also for what an earlier command tried. No time: it failed.
  void learn(Configuration configuration, std::optional<double> seconds);

 private:
  const std::vector<Configuration>* valid_;
  bool counted_;
  std::uint64_t most_tries_;
  std::optional<GuidedSearch> search_;
  std::unordered_set<Configuration> taken_;
  std::size_t position_ = 0;
};

}  // namespace gpudyno::tune
