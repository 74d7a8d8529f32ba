// What is tried next, and when to stop.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_set>

#include "tune/search/search.hpp"

namespace gpudyno::tune {

struct Budget {
  std::optional<double> seconds;
  std::optional<std::uint64_t> tries;
};

/// Reads "60s" or "10m", a count such as "200", or a share of the `valid` configurations such as
/// "5%". Empty text is no limit. Throws an input Error.
Budget parse_budget(std::string_view text, std::uint64_t valid);
/// Ends with the first of them.
Budget tightest_budget(const std::vector<std::string>& texts, std::uint64_t valid);

/// Starts with the baseline. Then it goes through everything in order if the budget is sure to
/// allow that, and otherwise searches.
class Schedule {
 public:
  /// Both must outlive it. `valid` is in rising order.
  Schedule(const SearchSpace& space, const std::vector<Configuration>& valid, Budget budget,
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
  std::optional<Search> search_;
  std::unordered_set<Configuration> taken_;
  std::size_t position_ = 0;
};

}  // namespace gpudyno::tune
