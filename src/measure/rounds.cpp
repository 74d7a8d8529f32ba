#include "measure/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "core/statistics.hpp"

namespace gpudyno {

SampleTimes sample_in_rounds(std::span<Sampler* const> cases, const RoundRules& rules) {
  SampleTimes times(cases.size());
  std::vector<std::size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(order.size());
  const auto settled = [&](std::size_t one) { return rules.settled(one, times); };
  for (std::size_t round = 0; !std::ranges::all_of(order, settled); ++round) {
    if (round >= fewest_samples && rules.out_of_time && rules.out_of_time(times)) break;
    if (rules.before_round) rules.before_round(round);
    std::ranges::shuffle(order, random);
    for (const std::size_t one : order) {
      if (rules.before_sample) rules.before_sample(one);
      times[one].push_back(cases[one]->sample());
      if (rules.after_sample) rules.after_sample(one, round);
    }
    std::erase_if(order,
                  [&](std::size_t one) { return rules.dropped && rules.dropped(one, times); });
  }
  return times;
}

}  // namespace gpudyno
