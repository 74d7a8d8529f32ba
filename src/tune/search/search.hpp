#pragma once

#include <optional>
#include <random>
#include <set>
#include <unordered_map>
#include <vector>

#include "tune/search/surrogate.hpp"

namespace gpudyno::tune {

/// When tries are counted, no more than this many wait for their times.
inline constexpr std::size_t tries_in_flight = 8;

/// Chooses what to try when not everything can be: first at random, then by Bayesian optimisation.
/// Given time, it proposes each configuration once.
class Search {
 public:
  /// Both must outlive it. `valid` is in rising order.
  Search(const SearchSpace& space, const std::vector<Configuration>& valid, std::uint64_t seed)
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

}  // namespace gpudyno::tune
