// How a Harness holds the final.
#include <algorithm>
#include <chrono>

#include "tune/referee/plan.hpp"
#include "tune/trial/harness.hpp"

namespace gpudyno::tune {
namespace {

bool is_beaten(std::size_t one, const std::vector<Evaluation*>& outcomes,
               const SampleTimes& times) {
  const double low = estimate_median(times[one]).low;
  for (std::size_t other = 0; other < times.size(); ++other) {
    if (outcomes[other]->correct() && low > 1.005 * estimate_median(times[other]).high) return true;
  }
  return false;
}

}  // namespace

void Harness::time_together(std::vector<Evaluation*> outcomes) {
  constexpr u64 first_round_seed = 1000;
  constexpr std::size_t fewest_rounds = 2 * fewest_samples;
  constexpr std::size_t most_rounds = 100;
  Workspace& workspace = stocked(0, final_seed);
  std::vector<std::unique_ptr<TimedLaunch>> launches;
  std::vector<Sampler*> samplers;
  Evaluation reference;
  if (problem_.python && problem_.python->check) outcomes.push_back(&reference);
  for (const Evaluation* outcome : outcomes) {
    launches.push_back(timed_launch(
        outcome == &reference ? nullptr : &finalists_.at(outcome->configuration), workspace));
    samplers.push_back(&launches.back()->sampler);
  }
  std::optional<Staging> checked;
  std::chrono::steady_clock::time_point end;
  RoundRules rules;
  // An answer for each round would take as long as the reference does, so one round is checked.
  rules.before_round = [&](std::size_t round) {
    if (round == 0) end = std::chrono::steady_clock::now() + std::chrono::milliseconds(400);
    checked.reset();
    if (!has_random_input(problem_)) return;
    announcer_->nobody();
    stocks_[0].holds.reset();
    const Draw draw{.seed = first_round_seed + round};
    if (round + 1 == fewest_samples) {
      checked = stage({TrialKind::new_data, draw});
    } else {
      workspace.put_inputs(draw);
    }
  };
  rules.after_sample = [&](std::size_t one, std::size_t) {
    if (outcomes[one] == &reference || !checked || checked->answers.kind != Response::Kind::right)
      return;
    const Configuration configuration = outcomes[one]->configuration;
    const Response response = judge(*checked, configuration);
    if (response.kind == Response::Kind::right || response.kind == Response::Kind::unfit) return;
    *outcomes[one] = {configuration, Ending::correctness,
                      describe_refusal(problem_, checked->trial, "when timed: " + response.detail)};
    if (workspace.damaged()) checked = stage(checked->trial);
  };
  rules.dropped = [&](std::size_t one, const SampleTimes& times) {
    if (!outcomes[one]->correct()) return true;
    return times[one].size() >= fewest_rounds && is_beaten(one, outcomes, times);
  };
  rules.settled = [&](std::size_t one, const SampleTimes& times) {
    return times[one].size() >= most_rounds ||
           (times[one].size() >= fewest_rounds && sampled_enough(times[one], {}));
  };
  rules.out_of_time = [&](const SampleTimes&) { return std::chrono::steady_clock::now() > end; };
  const SampleTimes times = sample_in_rounds(samplers, rules);
  for (std::size_t one = 0; one < outcomes.size(); ++one) {
    if (outcomes[one]->correct()) outcomes[one]->seconds = times[one];
  }
  outcomes.front()->reference_seconds = reference.seconds;
}

std::vector<Evaluation> Harness::race(const TrialOrder& order, Announcer& announcer) {
  order_ = &order;
  announcer_ = &announcer;
  std::vector<Evaluation> outcomes;
  for (const Candidate& candidate : order.candidates) {
    runs_right(outcomes.emplace_back(Evaluation{.configuration = candidate.configuration,
                                                .rounding = candidate.rounding}),
               finalist(candidate), 0, first_seed);
  }
  std::vector<Evaluation*> right;
  for (Evaluation& outcome : outcomes) {
    if (outcome.correct() &&
        runs_right(outcome, finalists_.at(outcome.configuration), 0, final_seed)) {
      right.push_back(&outcome);
    }
  }
  if (!right.empty()) time_together(right);
  for (std::size_t i = 0; callables_ && i < outcomes.size(); ++i) {
    // Its earlier time was taken on one set of data.
    const bool slower =
        outcomes[i].correct() && outcomes[i].median() > 1.3 * order.candidates[i].seconds;
    if (slower) look_for_memory(outcomes[i]);
  }
  return outcomes;
}

}  // namespace gpudyno::tune
