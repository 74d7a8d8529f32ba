// Replays a recorded tuning run: how near does the search come to the best speed with few tries?
//
// Usage: zcat -f SWEEP_T4.json.gz | tune_replay [TRIES [SEEDS]]. Exits 1 below 0.95 of the best.
#include <algorithm>
#include <deque>
#include <iostream>
#include <map>
#include <numeric>

#include "result/codec.hpp"
#include "tune/search/schedule.hpp"

namespace gpudyno::tune {
namespace {

using Times = std::map<Configuration, std::optional<double>>;

Datum datum_of(const Json& value) {
  if (value.is_number_integer()) return value.get<std::int64_t>();
  return value.is_number() ? Datum(value.get<double>()) : Datum(value.dump());
}

/// The parameters, with their values in the order in which they first appear.
SearchSpace space_of(const Json& results) {
  Scope parameters;
  for (const auto& [name, first] : results.at(0).at("configuration").items()) {
    Variable& parameter = parameters.emplace_back(Variable{name});
    std::set<std::string> seen;
    for (const Json& result : results) {
      const Datum value = datum_of(result.at("configuration").at(name));
      if (seen.insert(value.spelling()).second) parameter.choices.push_back(value);
    }
  }
  return {parameters, "the record"};
}

Times times_of(const Json& results, const SearchSpace& space) {
  Times times;
  for (const Json& result : results) {
    if (result.at("invalidity") == "constraints") continue;
    Configuration configuration = 0;
    for (std::size_t i = 0; i < space.parameters().size(); ++i) {
      const auto& [name, choices] = space.parameters()[i];
      const std::string value = datum_of(result.at("configuration").at(name)).spelling();
      const auto found = std::ranges::find(choices, value, &Datum::spelling);
      configuration = space.with(configuration, i, found - choices.begin());
    }
    std::optional<double>& time = times[configuration];
    if (result.at("invalidity") != "correct") continue;
    for (const Json& measurement : result.at("measurements")) {
      if (measurement.at("name") == "time") time = measurement.at("value").get<double>();
    }
  }
  return times;
}

/// As in a tuning run, tries are chosen while earlier ones still wait for their times.
double best_found(Schedule schedule, const Times& times) {
  double best = HUGE_VAL;
  std::deque<Configuration> waiting;
  while (true) {
    while (waiting.size() < schedule.lookahead(16)) {
      const std::optional<Configuration> next = schedule.next();
      if (!next) break;
      waiting.push_back(*next);
    }
    if (waiting.empty()) return best;
    const std::optional<double> time = times.at(waiting.front());
    schedule.learn(waiting.front(), time);
    waiting.pop_front();
    best = std::min(best, time.value_or(HUGE_VAL));
  }
}

int replay(std::uint64_t tries, std::uint64_t seeds) {
  const Json results = Json::parse(std::cin).at("results");
  const SearchSpace space = space_of(results);
  const Times times = times_of(results, space);
  std::vector<Configuration> valid;
  double best = HUGE_VAL;
  for (const auto& [configuration, time] : times) {
    valid.push_back(configuration);
    best = std::min(best, time.value_or(HUGE_VAL));
  }
  std::vector<double> shares(seeds);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    shares[seed] = best / best_found({space, valid, {.tries = tries}, seed}, times);
  }
  const double mean = std::reduce(shares.begin(), shares.end()) / static_cast<double>(seeds);
  std::cout << formatted("{} tries of {}, {} seeds: mean {:.3f} of the best speed, worst {:.3f}\n",
                         tries, valid.size(), seeds, mean, std::ranges::min(shares));
  return mean >= 0.95 ? 0 : 1;
}

}  // namespace
}  // namespace gpudyno::tune

int main(int count, char** arguments) {
  return gpudyno::tune::replay(count > 1 ? std::stoull(arguments[1]) : 200,
                               count > 2 ? std::max(1ULL, std::stoull(arguments[2])) : 100);
}
