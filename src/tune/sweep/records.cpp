#include "tune/sweep/records.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "tune/expression/words.hpp"

namespace gpudyno::tune {
namespace {

Status status_of(Ending ending) {
  if (ending == Ending::correct) return Status::ok;
  if (ending == Ending::correctness) return Status::wrong;
  return ending == Ending::constraints ? Status::skipped : Status::failed;
}

/// Its metric is whichever of bytes and operations would take longer at the limits.
Measurement measurement_of(const TuningProblem& problem, const Outcome& outcome,
                           const Limits& limits) {
  const Bindings bindings = problem.bindings(outcome.configuration);
  Measurement one{.subject = problem.subject(outcome.configuration),
                  .status = status_of(outcome.ending),
                  .reason = outcome.reason,
                  .bytes = problem.bytes_moved(bindings),
                  .flops = problem.operations(bindings),
                  .error = outcome.error,
                  .resources = outcome.resources};
  if (!outcome.correct()) return one;
  one.seconds = estimate_median(outcome.seconds);
  if (!limits.memory) return one;
  if (limits.arithmetic &&
      one.flop_rate() / *limits.arithmetic > one.bandwidth() / *limits.memory) {
    one.metric = Metric::flops;
  }
  one.set_limit(one.metric == Metric::flops ? *limits.arithmetic : *limits.memory,
                LimitKind::measured);
  return one;
}

std::string rerun_command(const SweepPlan& plan, Configuration configuration) {
  const ProblemFile& file = plan.problem.file;
  std::vector<std::string> words{"gpudyno", "tune",
                                 (file.path.starts_with('-') ? "./" : "") + file.path, "--device",
                                 plan.device.id};
  for (const std::string& size : file.sizes) words.insert(words.end(), {"--size", size});
  words.insert(words.end(), {"--only", spell_configuration(plan.problem, configuration)});
  return shell_words(words);
}

void add_podium(Tuning& tuning, const SweepPlan& plan, const Swept& swept) {
  // Differences this small come and go with the place of the data, however tight the intervals.
  constexpr double too_close = 1.005;
  const Configuration winner = swept.podium.front();
  const Estimate best = estimate_median(swept.standings.find(winner)->seconds);
  tuning.winner = plan.problem.subject(winner);
  for (const Configuration other : std::span(swept.podium).subspan(1)) {
    const Estimate time = estimate_median(swept.standings.find(other)->seconds);
    if (tied(best, time) || time.median <= too_close * best.median) {
      tuning.ties.push_back(plan.problem.subject(other));
    }
  }
  if (!plan.only) tuning.gain = swept.standings.baseline()->median() / best.median;
  tuning.flags = shell_words(macro_flags(plan.problem, plan.sources, winner));
  tuning.rerun = rerun_command(plan, winner);
}

}  // namespace

void add_sweep(Result& result, const SweepPlan& plan, const Swept& swept) {
  const TuningProblem& problem = plan.problem;
  Tuning& tuning = result.tunings.emplace_back(
      Tuning{.host = result.hosts.front().name,
             .device = plan.device.id,
             .benchmark = problem.subject(0).benchmark,
             .size = problem.size_params(),
             .configurations = plan.valid.size(),
             .resumed = swept.resumed,
             .check = problem.has_reference() ? "verified" : "agrees with the baseline",
             .memory_limit = swept.limits.memory,
             .arithmetic_limit = swept.limits.arithmetic});
  result.hosts.front().versions["kernel compiler"] = plan.compiler;
  if (const Outcome* baseline = swept.standings.baseline(); baseline != nullptr && !plan.only) {
    tuning.baseline = problem.subject(baseline->configuration);
  }
  if (!swept.podium.empty()) add_podium(tuning, plan, swept);
  for (const Outcome& outcome : swept.standings.all()) {
    if (plan.only && outcome.configuration != plan.only) continue;
    Measurement& one =
        result.measurements.emplace_back(measurement_of(problem, outcome, swept.limits));
    one.host = tuning.host;
    one.device = tuning.device;
    one.headline = one.subject == tuning.winner;
  }
}

Winner winner_key(const SweepPlan& plan) {
  Winner winner{.kernel = plan.problem.name(),
                .device = plan.device.name,
                .compiler = plan.compiler,
                .source = plan.sources.path,
                .flags = plan.sources.flags};
  for (const auto& [name, value] : plan.problem.size_params()) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    winner.size[name] = whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
  }
  return winner;
}

Winner winner_of(const SweepPlan& plan, const Swept& swept) {
  const TuningProblem& problem = plan.problem;
  const Configuration best = swept.podium.front();
  Winner winner = winner_key(plan);
  winner.architecture = architecture_of(plan.device);
  winner.files = plan.sources.files;
  winner.problem_digest = digest_of(problem.file.text);
  winner.variant = instantiated(problem, problem.subject(best).variant, best);
  for (std::size_t i = 1; i < problem.lattice.parameters().size(); ++i) {
    winner.parameters[problem.lattice.parameters()[i].name] =
        problem.lattice.value(best, i).spelling();
  }
  winner.macro_flags = macro_flags(problem, plan.sources, best);
  const Geometry geometry = problem.geometry(problem.bindings(best));
  winner.block.assign(geometry.threads.begin(), geometry.threads.end());
  winner.seconds = swept.standings.find(best)->median();
  return winner;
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
