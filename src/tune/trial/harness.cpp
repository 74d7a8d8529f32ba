#include "tune/trial/harness.hpp"

#include <algorithm>
#include <chrono>
#include <random>

#include "core/format.hpp"
#include "device/devices.hpp"
#include "gpudyno/error.hpp"
#include "measure/sampling.hpp"
#include "tune/compile/compilers.hpp"

namespace gpudyno::tune {
namespace {

constexpr u64 sweep_seed = 1;
constexpr u64 final_seed = 2;

}  // namespace

/// One candidate, as the protocol samples it.
struct Harness::Runner {
  Case declared;
  Sampler sampler;
  Outcome* outcome = nullptr;

  Runner(Queue& queue, Case what) : declared(std::move(what)), sampler(queue, declared) {}
};

Harness::Harness(const TrialOrder& order)
    : problem_(parse_problem(order.problem)),
      device_(open_device(order.device)),
      queue_(device_->make_queue()),
      tools_(*device_, *queue_) {
  for (std::size_t size_set = 0; size_set < problem_.size_sets.size(); ++size_set) {
    stocks_.push_back({Workspace(problem_, size_set, tools_)});
  }
}

Loaded Harness::load(const Candidate& candidate) {
  const std::string binary = read_binary(candidate.build);
  return {candidate.configuration, candidate.build,
          device_->load({.cuda_image = binary, .opencl_binary = binary})};
}

Workspace& Harness::stocked(std::size_t size_set, u64 seed) {
  auto& [workspace, holds] = stocks_[size_set];
  const Candidate& oracle = order_->oracle;
  // Stored answers belong to the one set of data.
  if (problem_.has_stored_answers()) seed = sweep_seed;
  if (holds == std::pair(oracle.configuration, seed) && !workspace.damaged()) return workspace;
  holds.reset();
  announcer_->nobody();
  workspace.fill(seed);
  if (!problem_.has_stored_answers()) {
    if (problem_.reference.empty()) {
      announcer_->candidate(oracle.configuration, order_->deadline_seconds);
    } else {
      announcer_->reference();
    }
    workspace.compute_answers(load(oracle));
    announcer_->nobody();
  }
  workspace.adopt_answers();
  if (size_set == 0 && seed == sweep_seed) {
    workspace.require_strict_check();
    weakness_ = workspace.find_weakness();
  }
  holds = {oracle.configuration, seed};
  return workspace;
}

/// For steps that a driver may refuse without harm to the context, so that the worker can go on.
bool Harness::attempt(Outcome& outcome, const std::function<void()>& step) {
  announcer_->candidate(outcome.configuration, order_->deadline_seconds);
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::input) throw;
    queue_->finish();
    outcome.ending =
        error.kind() == Error::Kind::unsupported ? Ending::constraints : Ending::runtime;
    outcome.reason = error.what();
    return false;
  }
}

bool Harness::passes(Outcome& outcome, Workspace& workspace) {
  announcer_->candidate(outcome.configuration, std::nullopt);
  const Check check = workspace.check();
  spoiled_ = spoiled_ || (workspace.damaged() && !device_->spec().gpu);
  if (!check.right()) {
    outcome = {outcome.configuration, Ending::correctness, check.fault, check.error};
  } else if (!outcome.error) {
    outcome.error = check.error;
    outcome.weakness = weakness_;
  }
  return check.right();
}

bool Harness::runs_right(Outcome& outcome, const Loaded& loaded, std::size_t size_set, u64 seed) {
  Workspace& workspace = stocked(size_set, seed);
  for (int pattern = 0; pattern < workspace.poison_patterns(); ++pattern) {
    workspace.reset(pattern);
    queue_->finish();
    const double seconds =
        queue_->time([&] { attempt(outcome, [&] { workspace.bind(loaded)(); }); }, Gate::open)
            .value();
    if (size_set == 0) first_launch_seconds_ = seconds;
    if (!outcome.correct() || !passes(outcome, workspace)) return false;
  }
  return true;
}

/// A timed launch meets just what a checked one does, so a kernel cannot tell them apart.
std::unique_ptr<Harness::Runner> Harness::runner_for(const Loaded& loaded, Workspace& workspace) {
  const bool evict = problem_.cold_cache && workspace.footprint() < 8 * tools_.cache_bytes();
  const auto prepare = [this, evict, &workspace, configuration = loaded.configuration] {
    announcer_->candidate(configuration, order_->deadline_seconds);
    workspace.reset(0);
    if (evict) tools_.evict_cache();
  };
  return std::make_unique<Runner>(
      *queue_, Case{.prepare = prepare, .body = each_round(workspace.bind(loaded))});
}

void Harness::time_alone(Outcome& outcome, const Loaded& loaded) {
  constexpr std::size_t most_samples = 20;
  const double best = order_->best_seconds.value_or(HUGE_VAL);
  // A long launch needs no repeating before the final. But an OpenCL driver may finish compiling
  // within the first.
  if (device_->spec().is_cuda() && first_launch_seconds_ > std::clamp(4 * best, 0.05, 0.5)) {
    outcome.seconds = {first_launch_seconds_};
    return;
  }
  Workspace& workspace = stocked(0, sweep_seed);
  const auto runner = runner_for(loaded, workspace);
  std::vector<double>& seconds = outcome.seconds;
  const auto beaten = [&] {
    return seconds.size() >= 2 &&
           std::ranges::min(seconds) > (seconds.size() == 2 ? 2 : 1.2) * best;
  };
  while (!beaten() && !sampled_enough(seconds, Effort::quick()) && seconds.size() < most_samples) {
    seconds.push_back(runner->sampler.sample());
  }
  if (!passes(outcome, workspace)) outcome.reason = "when run again: " + outcome.reason;
}

Outcome Harness::try_candidate(const TrialOrder& order, Announcer& announcer) {
  order_ = &order;
  announcer_ = &announcer;
  const Candidate& candidate = order.candidates.front();
  Outcome outcome{candidate.configuration};
  Loaded loaded;
  if (!attempt(outcome, [&] { loaded = load(candidate); })) return outcome;
  for (std::size_t size_set = 0; size_set < stocks_.size(); ++size_set) {
    const auto admitted = [&](const Candidate& one) {
      return problem_.admits(problem_.bindings(one.configuration, size_set));
    };
    if (size_set > 0 &&
        (!admitted(candidate) || (!problem_.has_reference() && !admitted(order.oracle)))) {
      continue;
    }
    if (runs_right(outcome, loaded, size_set, sweep_seed)) continue;
    if (size_set > 0) outcome.reason.insert(0, formatted("at {}: ", problem_.spell_size(size_set)));
    return outcome;
  }
  time_alone(outcome, loaded);
  return outcome;
}

std::vector<Outcome> Harness::race(const TrialOrder& order, Announcer& announcer) {
  order_ = &order;
  announcer_ = &announcer;
  // Each stays loaded while the data changes under it, so that remembered answers show.
  std::vector<Outcome> outcomes;
  std::vector<Loaded> loaded;
  for (const Candidate& candidate : order.candidates) {
    announcer.candidate(candidate.configuration, std::nullopt);
    loaded.push_back(load(candidate));
    runs_right(outcomes.emplace_back(Outcome{candidate.configuration}), loaded.back(), 0,
               sweep_seed);
  }
  std::vector<std::unique_ptr<Runner>> runners;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].correct()) continue;
    if (runs_right(outcomes[i], loaded[i], 0, final_seed)) {
      runners.push_back(runner_for(loaded[i], stocked(0, final_seed)));
      runners.back()->outcome = &outcomes[i];
    } else {
      outcomes[i].reason.insert(0, "on fresh data: ");
    }
  }

  constexpr std::size_t fewest_rounds = 2 * fewest_samples;
  constexpr std::size_t most_rounds = 100;
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(400);
  std::mt19937 random(1);
  if (!runners.empty()) stocked(0, final_seed);
  for (std::size_t round = 1; !runners.empty() && round <= most_rounds; ++round) {
    std::ranges::shuffle(runners, random);
    double lowest_high = HUGE_VAL;
    for (const auto& runner : runners) {
      runner->outcome->seconds.push_back(runner->sampler.sample());
      lowest_high = std::min(lowest_high, estimate_median(runner->outcome->seconds).high);
    }
    if (round >= fewest_samples && std::chrono::steady_clock::now() > end) break;
    if (round < fewest_rounds) continue;
    std::erase_if(runners, [&](const auto& runner) {
      return estimate_median(runner->outcome->seconds).low > 1.005 * lowest_high;
    });
    const auto tight = [](const auto& runner) {
      return sampled_enough(runner->outcome->seconds, {});
    };
    if (std::ranges::all_of(runners, tight)) break;
  }
  return outcomes;
}

}  // namespace gpudyno::tune
