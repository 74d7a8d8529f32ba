#include "tune/trial/harness.hpp"

#include <algorithm>
#include <chrono>

#include "core/format.hpp"
#include "device/cuda/cuda.hpp"
#include "gpudyno/error.hpp"

#include "tune/compile/compilers.hpp"
#include "tune/referee/plan.hpp"

namespace gpudyno::tune {

Loaded load_candidate(Device& device, const Candidate& candidate) {
  if (candidate.build.kernels.empty()) return {candidate.configuration};
  const std::string binary = read_binary(candidate.build);
  return {candidate.configuration, candidate.build,
          device.load({.cuda_image = binary, .opencl_binary = binary})};
}

Harness::Harness(const TrialOrder& order, Configuration shaper,
                 const std::optional<Interpreter>& interpreter)
    : problem_(parse_problem(order.problem)),
      device_(open_device(order.device)),
      // Extensions launch on the default stream whatever their library's current one is.
      queue_(interpreter && order.device.is_cuda() ? borrow_cuda_stream(*device_, nullptr)
                                                   : device_->make_queue()),
      tools_(*device_, *queue_) {
  problem_.shaper = shaper;
  if (interpreter) callables_ = std::make_unique<Callables>(*interpreter, problem_);
  for (std::size_t i = 0; i < problem_.operands.size(); ++i) {
    Operand& operand = problem_.operands[i];
    if (std::ranges::count(order.unwidened, operand.name) > 0) operand.answer_type = operand.type;
    if (!callables_) continue;
    operand.ask_shape = [this, i](const Bindings& bindings) {
      return callables_->shapes(bindings).at(i);
    };
  }
  for (const Bindings& sizes : problem_.size_sets) {
    stocks_.push_back({Workspace(problem_, sizes, tools_, callables_.get())});
  }
}

const Loaded& Harness::finalist(const Candidate& candidate) {
  constexpr std::size_t most_loaded = 64;
  if (const auto found = finalists_.find(candidate.configuration); found != finalists_.end()) {
    return found->second;
  }
  if (finalists_.size() >= most_loaded) {
    std::erase_if(finalists_, [&](const auto& one) {
      return std::ranges::count(order_->candidates, one.first, &Candidate::configuration) == 0;
    });
  }
  announcer_->candidate(candidate.configuration, std::nullopt);
  return finalists_[candidate.configuration] = load_candidate(*device_, candidate);
}

/// A baseline is loaded afresh each time, as it may be one that remembers its answers.
const Loaded& Harness::oracle() {
  if (!oracle_ || oracle_->configuration != order_->oracle.configuration ||
      (problem_.reference.empty() && device_->spec().is_cuda())) {
    oracle_ = load_candidate(*device_, order_->oracle);
    if (order_->host_reference) oracle_->host_reference.emplace(*order_->host_reference);
  }
  return *oracle_;
}

Workspace& Harness::stocked(std::size_t size_set, u64 seed) {
  auto& [workspace, holds] = stocks_[size_set];
  const Configuration configuration = order_->oracle.configuration;
  // Stored answers belong to the one set of data.
  if (problem_.has_stored_answers()) seed = first_seed;
  if (holds == std::pair(configuration, seed) && !workspace.damaged()) return workspace;
  holds.reset();
  announcer_->nobody();
  workspace.fill({.seed = seed});
  const auto start = std::chrono::steady_clock::now();
  if (!workspace.knows_answers()) {
    if (problem_.reference.empty()) {
      announcer_->candidate(configuration, order_->deadline_seconds);
    } else {
      announcer_->reference(std::nullopt);
    }
    workspace.compute_answers(oracle());
    announcer_->nobody();
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (size_set == 0) oracle_seconds_ = taken.count();
  const std::string doubt = workspace.adopt_answers();
  if (!doubt.empty() && !problem_.reference.empty()) {
    refuse_input(
        formatted("{}: the reference {} is itself wrong: {}{}", problem_.reference_origin,
                  problem_.reference, doubt,
                  workspace.damaged() || !problem_.has_reference_kernel()
                      ? ""
                      : ". It gets one thread per element unless [check] has a block and a "
                        "grid; to leave some as they were, declare 'inout'"));
  }
  if (size_set == 0 && seed == first_seed) {
    workspace.require_strict_check();
    usual_ = workspace.survey();
  }
  holds = {configuration, seed};
  return workspace;
}

/// For steps that a driver may refuse without harm to the context, so that the worker can go on.
bool Harness::attempt(Evaluation& outcome, const std::function<void()>& step) {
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

bool Harness::passes(Evaluation& outcome, Workspace& workspace, const Trial& trial,
                     const std::string& when) {
  announcer_->candidate(outcome.configuration, std::nullopt);
  const Check check = check_with_rounding(outcome, workspace);
  spoiled_ = spoiled_ || (workspace.damaged() && !device_->spec().gpu);
  if (check.right()) {
    if (!outcome.error) outcome.error = check.error;
    return true;
  }
  std::string fault = when + check.fault;
  // While no configuration is right, each is its own oracle's build.
  if (workspace.dissents() && problem_.has_reference() &&
      outcome.configuration == order_->oracle.configuration) {
    fault += workspace.fitting_tolerance();
  }
  outcome = {outcome.configuration, Ending::correctness, describe_refusal(problem_, trial, fault),
             check.error};
  if (workspace.dissents()) outcome.dissent = trial;
  outcome.misfit = workspace.misfit();
  if (outcome.misfit) outcome.reason = check.fault;
  return false;
}

void Harness::launch(const Loaded& loaded, Workspace& workspace) {
  announcer_->candidate(loaded.configuration,
                        call_deadline(problem_, device_->spec(), order_->deadline_seconds));
  workspace.bind(loaded)();
  if (callables_) announcer_->candidate(loaded.configuration, order_->deadline_seconds);
}

bool Harness::runs_right(Evaluation& outcome, const Loaded& loaded, std::size_t size_set,
                         u64 seed) {
  Workspace& workspace = stocked(size_set, seed);
  const Trial trial{TrialKind::first_check,
                    {.seed = seed},
                    size_set > 0 ? problem_.size_params(workspace.sizes()) : Params()};
  std::string when = seed == final_seed ? "on fresh data: " : "";
  if (size_set > 0) when = formatted("at {}: ", problem_.spell_size(workspace.sizes()));
  for (int pattern = 0; pattern < workspace.poison_patterns(); ++pattern) {
    workspace.reset(pattern);
    queue_->finish();
    const double seconds =
        queue_->time([&] { attempt(outcome, [&] { launch(loaded, workspace); }); }, Gate::open)
            .value();
    if (size_set == 0) first_launch_seconds_ = seconds;
    if (!outcome.correct()) outcome.reason.insert(0, when);
    if (!outcome.correct()) return false;
    if (callables_) {
      callables_->settle();
      const CompiledKernel launched = callables_->launched();
      outcome.resources = launched.resources;
      outcome.tensor_type = launched.tensor_type;
    }
    if (!passes(outcome, workspace, trial, when)) return false;
  }
  return !callables_ || keeps_to_its_stream(outcome, loaded, workspace);
}

/// A timed launch meets just what a checked one does, so a kernel cannot tell them apart.
std::unique_ptr<Harness::TimedLaunch> Harness::timed_launch(const Loaded* loaded,
                                                            Workspace& workspace) {
  const bool evict = problem_.cold_cache && workspace.footprint() < 8 * tools_.cache_bytes();
  auto timed = std::make_unique<TimedLaunch>(*queue_);
  timed->declared.prepare = [this, evict, &workspace, loaded, &launch = timed->launch] {
    if (loaded != nullptr) {
      announcer_->candidate(loaded->configuration, order_->deadline_seconds);
    } else {
      announce_oracle();
    }
    // Symbols follow the data.
    launch = loaded != nullptr ? workspace.bind(*loaded) : workspace.bind_reference();
    workspace.reset(0);
    if (evict) tools_.evict_cache();
  };
  timed->declared.body = each_round([&launch = timed->launch] { launch(); });
  return timed;
}

void Harness::time_alone(Evaluation& outcome, const Loaded& loaded) {
  constexpr std::size_t most_samples = 20;
  const double best = order_->best_seconds.value_or(HUGE_VAL);
  // A long launch needs no repeating before the final. But an OpenCL driver may finish compiling
  // within the first, and so may a callable.
  if (device_->spec().is_cuda() && !callables_ &&
      first_launch_seconds_ > std::clamp(4 * best, 0.05, 0.5)) {
    outcome.seconds = {first_launch_seconds_};
    return;
  }
  Workspace& workspace = stocked(0, first_seed);
  const auto timed = timed_launch(&loaded, workspace);
  const auto settled = [&](std::size_t, const SampleTimes& times) {
    const std::vector<double>& seconds = times[0];
    const bool beaten =
        seconds.size() >= 2 && std::ranges::min(seconds) > (seconds.size() == 2 ? 2 : 1.2) * best;
    return beaten || sampled_enough(seconds, Effort::quick()) || seconds.size() >= most_samples;
  };
  outcome.seconds = sample_in_rounds(std::array{&timed->sampler}, {.settled = settled})[0];
  passes(outcome, workspace, {}, "when run again: ");
}

Evaluation Harness::try_candidate(const TrialOrder& order, Announcer& announcer) {
  order_ = &order;
  announcer_ = &announcer;
  const Candidate& candidate = order.candidates.front();
  Evaluation outcome{.configuration = candidate.configuration,
                     .tensor_type = tensor_type_of(candidate.build, problem_.launches.size())};
  Loaded loaded;
  if (!attempt(outcome, [&] { loaded = load_candidate(*device_, candidate); })) return outcome;
  for (std::size_t size_set = 0; size_set < stocks_.size(); ++size_set) {
    const auto admitted = [&](const Candidate& one) {
      return problem_.admits(problem_.bindings(one.configuration, size_set));
    };
    if (size_set > 0 &&
        (!admitted(candidate) || (!problem_.has_reference() && !admitted(order.oracle)))) {
      continue;
    }
    if (!runs_right(outcome, loaded, size_set, first_seed)) return outcome;
    if (!outcome.rounding || outcome.rounding->terms == 0) continue;
    const Params sizes =
        size_set > 0 ? problem_.size_params(problem_.size_sets[size_set]) : Params();
    if (sum_exactly(loaded, sizes).kind == Response::Kind::right) continue;
    // Its error is not that of its sums, so the default tolerance has the last word.
    outcome.rounding = CoarseRounding();
    if (!runs_right(outcome, loaded, size_set, first_seed)) return outcome;
    outcome.rounding.reset();
  }
  time_alone(outcome, loaded);
  return outcome;
}

}  // namespace gpudyno::tune
