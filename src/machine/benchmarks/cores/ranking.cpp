#include "machine/benchmarks/cores/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

/// Smaller differences come and go between runs, and are not worth acting on.
constexpr double least_core_difference = 0.03;
/// The most that one step may risk of calling equal cores different.
constexpr double false_alarm_chance = 0.01;

/// A median time as a logarithm, so that differences are shares.
struct LogTime {
  double value = 0;
  double error = 0;
};

/// A 95% interval is at least four standard errors wide.
double standard_error(const Estimate& seconds) { return std::log(seconds.high / seconds.low) / 4; }

double middle_of(std::vector<double> values) { return estimate_median(std::move(values)).median; }

LogTime pool_cores(const std::vector<CoreTime>& cores, double usual_error) {
  std::vector<double> values;
  std::vector<double> errors;
  for (const CoreTime& core : cores) {
    values.push_back(std::log(core.seconds.median));
    // A few samples can lie close together by luck.
    errors.push_back(std::max(usual_error, standard_error(core.seconds)));
  }
  // The median of many is a quarter noisier than their mean.
  const double averaging = std::min(1.0, 1.25 / std::sqrt(static_cast<double>(cores.size())));
  return {middle_of(values), middle_of(errors) * averaging};
}

/// Groups the tied cores by `level`, and moves the groups that lose to another over to the slower.
void drop_slower_groups(CoreRanking& ranking, int CoreTime::* level, double usual_error) {
  std::map<int, std::vector<CoreTime>> groups;
  for (const CoreTime& core : ranking.tied) groups[core.*level].push_back(core);
  if (groups.size() < 2) return;
  std::vector<LogTime> times;
  times.reserve(groups.size());
  for (const auto& [key, cores] : groups) times.push_back(pool_cores(cores, usual_error));

  const double pairs = static_cast<double>(groups.size() * (groups.size() - 1)) / 2;
  const double errors_apart = std::sqrt(2 * std::log(pairs / false_alarm_chance));
  const LogTime leader = std::ranges::min(
      times, {}, [&](const LogTime& time) { return time.value + errors_apart * time.error; });
  ranking.tied.clear();
  auto time = times.begin();
  for (const auto& [key, cores] : groups) {
    const double noise = errors_apart * std::hypot(time->error, leader.error);
    const bool loses = time->value - leader.value > std::max(noise, least_core_difference);
    std::ranges::copy(cores, std::back_inserter(loses ? ranking.slower : ranking.tied));
    ++time;
  }
}

}  // namespace

double CoreRanking::cost_of_worst() const {
  return slower.back().seconds.median / tied.front().seconds.median - 1;
}

std::vector<CoreTime> core_times(const std::vector<const Measurement*>& measured,
                                 const std::string& benchmark, const std::string& variant) {
  std::vector<CoreTime> times;
  for (const Measurement* one : measured) {
    const Subject& subject = one->subject;
    if (subject.benchmark != benchmark || subject.variant != variant) continue;
    if (!one->seconds || !(one->seconds->low > 0) || !subject.integer("core")) continue;
    const auto number = [&](const char* name) {
      return static_cast<int>(subject.integer(name).value_or(0));
    };
    times.push_back({number("core"), number("node"), number("cache"), *one->seconds});
  }
  return times;
}

CoreRanking rank_cores(std::vector<CoreTime> times) {
  if (times.empty()) return {};
  std::vector<double> errors;
  errors.reserve(times.size());
  for (const CoreTime& time : times) errors.push_back(standard_error(time.seconds));
  const double usual_error = middle_of(errors);

  CoreRanking ranking{std::move(times)};
  for (const auto level : {&CoreTime::node, &CoreTime::cache, &CoreTime::core}) {
    drop_slower_groups(ranking, level, usual_error);
  }
  for (std::vector<CoreTime>* list : {&ranking.tied, &ranking.slower}) {
    std::ranges::sort(*list, {}, [](const CoreTime& time) { return time.seconds.median; });
  }
  return ranking;
}

std::string number_ranges(std::vector<int> numbers) {
  std::ranges::sort(numbers);
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] <= numbers[last] + 1L) ++last;
    ranges.push_back(numbers[first] == numbers[last]
                         ? std::to_string(numbers[first])
                         : formatted("{}-{}", numbers[first], numbers[last]));
  }
  return joined(ranges, ",");
}

std::string core_ranges(const std::vector<CoreTime>& times) {
  std::vector<int> numbers;
  numbers.reserve(times.size());
  for (const CoreTime& time : times) numbers.push_back(time.core);
  return number_ranges(numbers);
}

std::string describe_best_cores(const Spec& /*spec*/,
                                const std::vector<const Measurement*>& measured) {
  const CoreRanking ranking = rank_cores(core_times(measured));
  if (ranking.tied.empty()) return "";
  const CoreTime& best = ranking.tied.front();
  if (ranking.slower.empty()) {
    const std::string time = format_seconds(ranking.tied[ranking.tied.size() / 2].seconds.median);
    if (ranking.tied.size() == 1) {
      return formatted("Only core {} was tried. A round trip from it takes {}.", best.core, time);
    }
    return formatted(
        "None of the {} cores tried feeds it better than another: a round trip takes {}.",
        ranking.tied.size(), time);
  }
  const std::vector<CoreTime> others(ranking.tied.begin() + 1, ranking.tied.end());
  return formatted(
      "Core {} on NUMA node {} feeds it best, with a round trip of {}{}. The worst, core {}, takes "
      "{} longer. 'gpudyno place' binds a program to the good ones.",
      best.core, best.node, format_seconds(best.seconds.median),
      others.empty() ? "" : ", tied with " + core_ranges(others), ranking.slower.back().core,
      format_share(ranking.cost_of_worst()));
}

}  // namespace gpudyno
