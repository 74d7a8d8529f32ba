#include "tune/run/standings.hpp"

#include <algorithm>

namespace gpudyno::tune {

void Standings::record(const Evaluation& outcome) {
  const auto [known, is_new] = positions_.try_emplace(outcome.configuration, outcomes_.size());
  if (is_new) {
    outcomes_.push_back(outcome);
  } else {
    outcomes_[known->second] = outcome;
    best_seconds_.reset();
  }
  for (const Evaluation& one : std::span(outcomes_).last(is_new ? 1 : outcomes_.size())) {
    if (one.correct()) best_seconds_ = std::min(best_seconds_.value_or(HUGE_VAL), one.median());
  }
}

const Evaluation* Standings::find(Configuration configuration) const {
  const auto found = positions_.find(configuration);
  return found == positions_.end() ? nullptr : &outcomes_[found->second];
}

std::vector<std::pair<Configuration, Trial>> Standings::dissenters() const {
  std::vector<std::pair<Configuration, Trial>> found;
  for (const Evaluation& one : outcomes_) {
    if (one.dissent) found.emplace_back(one.configuration, *one.dissent);
  }
  return found;
}

const Evaluation* Standings::baseline() const {
  if (!best_seconds_) return nullptr;
  return &*std::ranges::find_if(outcomes_, &Evaluation::correct);
}

std::vector<Configuration> Standings::finalists() const {
  constexpr std::size_t fewest = 3;
  constexpr std::size_t most = 16;
  std::vector<std::pair<double, Configuration>> ranked;
  for (const Evaluation& one : outcomes_) {
    if (one.correct()) ranked.emplace_back(one.median(), one.configuration);
  }
  std::ranges::sort(ranked);
  std::vector<Configuration> chosen;
  for (const auto& [seconds, configuration] : ranked) {
    const double margin = chosen.size() < fewest ? 1.5 : 1.05;
    if (chosen.size() == most || seconds > margin * ranked.front().first) break;
    chosen.push_back(configuration);
  }
  if (!chosen.empty() && std::ranges::count(chosen, baseline()->configuration) == 0) {
    chosen.push_back(baseline()->configuration);
  }
  return chosen;
}

}  // namespace gpudyno::tune
