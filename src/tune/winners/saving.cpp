#include "tune/winners/saving.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::tune {
namespace {

/// A Winner that has only what tells it from other sweeps' winners.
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

std::string variant_of(const TuningProblem& problem, Configuration configuration) {
  return instantiated(problem, problem.subject(configuration).variant, configuration);
}

std::map<std::string, std::string> parameters_of(const SearchSpace& space,
                                                 Configuration configuration) {
  std::map<std::string, std::string> parameters;
  for (std::size_t i = 1; i < space.parameters().size(); ++i) {
    parameters[space.parameters()[i].name] = space.value(configuration, i).spelling();
  }
  return parameters;
}

Winner winner_of(const SweepPlan& plan, const Outcome& best) {
  const TuningProblem& problem = plan.problem;
  Winner winner = winner_key(plan);
  winner.architecture = architecture_of(plan.device);
  winner.files = plan.sources.files;
  winner.problem_digest = digest_of(problem.file.text);
  winner.variant = variant_of(problem, best.configuration);
  winner.parameters = parameters_of(problem.space, best.configuration);
  winner.macro_flags = macro_flags(problem, plan.sources, best.configuration);
  const Geometry geometry = problem.geometry(problem.bindings(best.configuration));
  winner.block.assign(geometry.threads.begin(), geometry.threads.end());
  winner.seconds = best.median();
  return winner;
}

/// Null if the sweep did not try it.
const Outcome* outcome_of(const Winner& winner, const TuningProblem& problem, const Swept& swept) {
  const std::vector<Outcome>& tried = swept.standings.all();
  const auto found = std::ranges::find_if(tried, [&](const Outcome& one) {
    return parameters_of(problem.space, one.configuration) == winner.parameters &&
           variant_of(problem, one.configuration) == winner.variant;
  });
  return found == tried.end() ? nullptr : &*found;
}

}  // namespace

std::optional<Winner> saved_winner(const std::filesystem::path& file, const SweepPlan& plan) {
  return gpudyno::saved_winner(file, winner_key(plan));
}

bool is_of_problem(const Winner& winner, const TuningProblem& problem) {
  return winner.problem_digest == digest_of(problem.file.text);
}

std::string update_winners(const std::filesystem::path& file, const SweepPlan& plan,
                           const Swept& swept) {
  // A profiler may make a launch fail, but it does not make an answer wrong.
  const Outcome* only = plan.only ? swept.standings.find(*plan.only) : nullptr;
  if (plan.only && (only == nullptr || only->ending != Ending::correctness)) return "";
  const std::optional<Winner> saved = saved_winner(file, plan);
  const Outcome* retried = saved ? outcome_of(*saved, plan.problem, swept) : nullptr;
  if (swept.finalists.empty()) {
    if (retried == nullptr ||
        (retried->ending != Ending::correctness && retried->ending != Ending::runtime))
      return "";
    forget_winner(file, winner_key(plan));
    return formatted("the saved winner, {}, is no longer right and has been removed",
                     spell_configuration(plan.problem, retried->configuration));
  }
  const Winner winner = winner_of(plan, *swept.standings.find(swept.finalists.front()));
  if (saved && retried == nullptr && !plan.fresh && is_of_problem(*saved, plan.problem) &&
      saved->seconds < winner.seconds) {
    return formatted(
        "the saved winner stays: it took {} and was not among these tries; --fresh replaces it",
        format_seconds(saved->seconds));
  }
  save_winner(file, winner);
  return "";
}

}  // namespace gpudyno::tune
