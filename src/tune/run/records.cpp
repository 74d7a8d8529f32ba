#include "tune/run/records.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "result/names.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/views/views.hpp"

namespace gpudyno::tune {
namespace {

Status status_of(Ending ending) {
  if (ending == Ending::correct) return Status::ok;
  if (ending == Ending::correctness) return Status::wrong;
  return ending == Ending::constraints ? Status::skipped : Status::failed;
}

std::string check_call(const TuningProblem& problem, Configuration configuration) {
  std::vector<std::string> settings;
  for (std::size_t i = 1; i < problem.space.parameters().size(); ++i) {
    const Datum& value = problem.space.value(configuration, i);
    settings.push_back(formatted("{0}={1}{2}{1}", problem.space.parameters()[i].name,
                                 value.is_text() ? "\"" : "", value.spelling()));
  }
  return formatted("gpudyno.check({}, params=dict({}), ...)", problem.name(),
                   joined(settings, ", "));
}

/// What the referee did not have to rule on, and the user should know.
void add_allowances(Tuning& tuning, const TuningProblem& problem, const Evaluation& winner) {
  if (winner.rounding) {
    const double terms = winner.rounding->terms;
    tuning.trials.push_back(
        {"default tolerance", describe_trial(problem, {}), false,
         terms > 0
             ? "it rounds as long sums in 16 bits do, and meets the tolerance on whole numbers"
             : "it rounds as tf32 does"});
  }
  for (const Operand& operand : problem.operands) {
    if (operand.kept_because.empty()) continue;
    tuning.trials.push_back({"other data in " + operand.name, describe_trial(problem, {}), false,
                             operand.kept_because});
  }
}

std::string rerun_command(const TuningPlan& plan, Configuration configuration) {
  if (plan.problem.python) return check_call(plan.problem, configuration);
  const ProblemFile& file = plan.problem.file;
  std::vector<std::string> words{"gpudyno", "tune",
                                 (file.path.starts_with('-') ? "./" : "") + file.path, "--device",
                                 plan.device.id};
  for (const std::string& size : file.sizes) words.insert(words.end(), {"--size", size});
  words.insert(words.end(), {"--only", spell_configuration(plan.problem, configuration)});
  return shell_words(words);
}

/// Its metric is whichever of bytes and operations would take longer at the limits.
Measurement measurement_of(const TuningPlan& plan, const Evaluation& outcome,
                           const MeasuredLimits& limits) {
  const TuningProblem& problem = plan.problem;
  const Bindings bindings = problem.bindings(outcome.configuration);
  Measurement one{.subject = problem.subject(outcome.configuration),
                  .status = status_of(outcome.ending),
                  .reason = outcome.reason,
                  .bytes = problem.bytes_moved(bindings),
                  .flops = problem.operations(bindings),
                  .error = outcome.error,
                  .resources = outcome.resources};
  if (outcome.ending == Ending::correctness && !(problem.python && plan.only)) {
    one.reason += std::string(repeat_mark) + rerun_command(plan, outcome.configuration);
  }
  if (!outcome.correct()) return one;
  one.seconds = estimate_median(outcome.seconds);
  if (!limits.memory) return one;
  const bool tensor = !outcome.tensor_type.empty();
  const auto arithmetic =
      tensor ? tensor_limit(plan.device, outcome.tensor_type) : limits.arithmetic;
  if (arithmetic && one.flop_rate() / *arithmetic > one.bandwidth() / *limits.memory) {
    one.metric = Metric::flops;
    one.set_limit(*arithmetic, tensor ? LimitKind::rated : LimitKind::measured);
  } else {
    one.set_limit(*limits.memory, LimitKind::measured);
  }
  return one;
}

void add_finalists(Tuning& tuning, const TuningPlan& plan, const TuningOutcome& tuned) {
  // Differences this small come and go with the place of the data, however tight the intervals.
  constexpr double too_close = 1.005;
  const Configuration winner = tuned.finalists.front();
  const Estimate best = estimate_median(tuned.standings.find(winner)->seconds);
  tuning.winner = plan.problem.subject(winner);
  tuning.tensor_limit = tensor_limit(plan.device, tuned.standings.find(winner)->tensor_type);
  for (const Ruling& ruling : tuned.rulings) {
    const bool passed = ruling.kind == Ruling::Kind::passed;
    // The problem had no need of it.
    if (!passed && ruling.reason.empty()) continue;
    tuning.trials.push_back({name_of(ruling.trial.kind), describe_trial(plan.problem, ruling.trial),
                             passed, ruling.reason});
    if (!passed && ruling.trial.kind == TrialKind::own_scale) tuning.weakness = ruling.reason;
  }
  const Evaluation& own = *tuned.standings.find(winner);
  add_allowances(tuning, plan.problem, own);
  if (!own.reference_seconds.empty())
    tuning.reference_seconds = estimate_median(own.reference_seconds).median;
  for (const Configuration other : std::span(tuned.finalists).subspan(1)) {
    const Estimate time = estimate_median(tuned.standings.find(other)->seconds);
    if (tied(best, time) || time.median <= too_close * best.median) {
      tuning.ties.push_back(plan.problem.subject(other));
    }
  }
  if (!plan.only) tuning.gain = tuned.standings.baseline()->median() / best.median;
  if (!plan.problem.python)
    tuning.flags = shell_words(macro_flags(plan.problem, plan.sources, winner));
  tuning.rerun = rerun_command(plan, winner);
}

}  // namespace

void add_tuning_run(Result& result, const TuningPlan& plan, const TuningOutcome& tuned) {
  const TuningProblem& problem = plan.problem;
  Tuning& tuning = result.tunings.emplace_back(
      Tuning{.host = result.hosts.front().name,
             .device = plan.device.id,
             .benchmark = problem.subject(0).benchmark,
             .size = problem.size_params(),
             .configurations = plan.valid.size(),
             .resumed = tuned.resumed,
             .check = problem.has_reference() ? "verified" : "agrees with the baseline",
             .outvoted = tuned.outvoted,
             .memory_limit = tuned.limits.memory,
             .arithmetic_limit = tuned.limits.arithmetic});
  result.hosts.front().versions["kernel compiler"] = plan.compiler;
  if (const Evaluation* baseline = tuned.standings.baseline(); baseline != nullptr && !plan.only) {
    tuning.baseline = problem.subject(baseline->configuration);
  }
  if (!tuned.finalists.empty()) add_finalists(tuning, plan, tuned);
  for (const Evaluation& outcome : tuned.standings.all()) {
    if (plan.only && outcome.configuration != plan.only) continue;
    Measurement& one =
        result.measurements.emplace_back(measurement_of(plan, outcome, tuned.limits));
    one.host = tuning.host;
    one.device = tuning.device;
    one.headline = one.subject == tuning.winner;
  }
}

std::vector<std::string> unchecked_sizes(const TuningProblem& problem, const TuningOutcome& tuned) {
  std::vector<std::string> warnings;
  if (problem.has_reference() || tuned.finalists.empty()) return warnings;
  for (std::size_t size_set = 1; size_set < problem.size_sets.size(); ++size_set) {
    const auto admitted = [&](const Evaluation& one) {
      return one.correct() && problem.admits(problem.bindings(one.configuration, size_set));
    };
    if (admitted(*tuned.standings.baseline()) ||
        std::ranges::none_of(tuned.standings.all(), admitted))
      continue;
    warnings.push_back(
        formatted("nothing was checked at {}, where the baseline does not meet the conditions; "
                  "add a reference, or put values first that do",
                  problem.spell_size(problem.size_sets[size_set])));
  }
  return warnings;
}

std::string shell_words(std::vector<std::string> words) {
  const auto harmless = [](char one) {
    return is_name_character(one) || std::string_view("+,-./:=@%").find(one) != std::string::npos;
  };
  for (std::string& word : words) {
    if (!word.empty() && std::ranges::all_of(word, harmless)) continue;
    std::string quoted = "'";
    for (const char one : word) quoted += one == '\'' ? "'\\''" : std::string(1, one);
    word = quoted + "'";
  }
  return joined(words, " ");
}

}  // namespace gpudyno::tune
