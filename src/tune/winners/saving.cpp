#include "tune/winners/saving.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "result/names.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

SizeValues size_values(const TuningProblem& problem, const Bindings& sizes) {
  SizeValues values;
  for (const auto& [name, value] : problem.size_params(sizes)) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    values[name] = whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
  }
  return values;
}

std::string problem_digest(const TuningProblem& problem) {
  return digest_of(problem.python ? problem.python->identity : problem.file.text);
}

/// A Winner that has only what tells it from other tuning runs' winners.
Winner winner_key(const TuningPlan& plan) {
  return {.kernel = plan.problem.name(),
          .device = plan.device.name,
          .size = size_values(plan.problem, plan.problem.size_sets[0]),
          .compiler = plan.compiler,
          .source = plan.sources.path,
          .flags = plan.sources.flags,
          .problem = plan.problem.python
                         ? std::filesystem::path(plan.sources.path) += ":" + plan.problem.name()
                         : std::filesystem::absolute(plan.problem.file.path).lexically_normal()};
}

SizeValidity validity_of(const TuningProblem& problem, Configuration winner,
                         const std::vector<Ruling>& rulings) {
  SizeValidity validity;
  const Scope scope = problem.scope();
  const Bindings bindings = problem.bindings(winner);
  for (const Expression& condition : problem.conditions) {
    const std::string& text = condition.text();
    const std::vector<std::string_view> words = words_of(text);
    const auto is_read = [&](const Variable& one) {
      return std::ranges::count(words, one.name) > 0;
    };
    if (std::ranges::none_of(problem.sizes, is_read)) continue;
    validity.where.push_back(text);
    const bool ranges = std::ranges::count(words, "max") + std::ranges::count(words, "min") > 0;
    for (std::size_t slot = problem.sizes.size(); slot < scope.size(); ++slot) {
      const auto& [name, choices] = scope[slot];
      if (!is_read(scope[slot]) || validity.choices.contains(name)) continue;
      validity.settings[name] = bindings[slot].value();
      for (std::size_t i = 0; ranges && i < choices.size(); ++i) {
        validity.choices[name].push_back(choices[i].value());
      }
    }
  }
  for (std::size_t i = 0; i < problem.size_formulas.size(); ++i) {
    if (problem.size_formulas[i].slots().empty()) continue;
    validity.formulas.push_back(problem.sizes[i].name + "=" + problem.size_formulas[i].text());
  }
  for (const Ruling& ruling : rulings) {
    const bool right = ruling.kind == Ruling::Kind::passed;
    if (ruling.trial.sizes.empty() ||
        (right ? ruling.trial.kind != TrialKind::other_sizes : !ruling.astray))
      continue;
    (right ? validity.right_at : validity.wrong_at)
        .push_back(size_values(problem, problem.sizes_with(ruling.trial.sizes)));
  }
  // With no reference, a size of `also` may have had no answer.
  for (std::size_t set = 1; problem.has_reference() && set < problem.size_sets.size(); ++set) {
    if (!problem.admits(problem.bindings(winner, set))) continue;
    validity.right_at.push_back(size_values(problem, problem.size_sets[set]));
  }
  return validity;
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

Winner winner_of(const TuningPlan& plan, const TuningOutcome& tuned) {
  const Evaluation& best = *tuned.standings.find(tuned.finalists.front());
  const TuningProblem& problem = plan.problem;
  Winner winner = winner_key(plan);
  winner.architecture = architecture_of(plan.device);
  winner.files = plan.sources.files;
  winner.data_files = plan.data_files;
  winner.problem_digest = problem_digest(problem);
  if (!problem.python) winner.problem_outline = outline_digest(problem.file.text);
  for (const Ruling& ruling : tuned.rulings) {
    const std::string kind = name_of(ruling.trial.kind);
    if (ruling.kind == Ruling::Kind::passed && std::ranges::count(winner.trials, kind) == 0) {
      winner.trials.push_back(kind);
    }
  }
  winner.validity = validity_of(problem, best.configuration, tuned.rulings);
  winner.variant = variant_of(problem, best.configuration);
  winner.parameters = parameters_of(problem.space, best.configuration);
  if (!problem.python) winner.macro_flags = macro_flags(problem, plan.sources, best.configuration);
  const Geometry geometry = problem.geometry(problem.bindings(best.configuration));
  winner.block.assign(geometry.threads.begin(), geometry.threads.end());
  winner.seconds = best.median();
  return winner;
}

/// Null if the tuning run did not try it.
const Evaluation* outcome_of(const Winner& winner, const TuningProblem& problem,
                             const TuningOutcome& tuned) {
  const std::vector<Evaluation>& tried = tuned.standings.all();
  const auto found = std::ranges::find_if(tried, [&](const Evaluation& one) {
    return parameters_of(problem.space, one.configuration) == winner.parameters &&
           variant_of(problem, one.configuration) == winner.variant;
  });
  return found == tried.end() ? nullptr : &*found;
}

/// Tells the problem's winners for other sizes that they were wrong at this one.
void mark_other_sizes(const std::filesystem::path& file, const TuningPlan& plan,
                      const TuningOutcome& tuned) {
  const Winner key = winner_key(plan);
  const auto was_wrong = [&](Winner saved) {
    const bool other_size = std::exchange(saved.size, key.size) != key.size;
    if (!other_size || !is_same_slot(saved, key) || saved.problem != key.problem) return false;
    const Evaluation* tried = outcome_of(saved, plan.problem, tuned);
    return saved.validity && std::ranges::count(saved.validity->wrong_at, key.size) == 0 &&
           tried != nullptr &&
           (tried->ending == Ending::correctness ||
            (tried->ending == Ending::runtime && !plan.only));
  };
  if (std::ranges::none_of(read_winners(file), was_wrong)) return;
  change_winners(file, [&](std::vector<Winner>& winners) {
    for (Winner& saved : winners) {
      if (was_wrong(saved)) saved.validity.value().wrong_at.push_back(key.size);
    }
  });
}

}  // namespace

std::optional<Winner> saved_winner(const std::filesystem::path& file, const TuningPlan& plan) {
  Winner key = winner_key(plan);
  std::optional<Winner> saved = gpudyno::saved_winner(file, key);
  if (saved || plan.problem.language != Language::cuda) return saved;
  // Only compiling tells that a source needs nvcc.
  key.compiler = nvcc_name();
  return gpudyno::saved_winner(file, key);
}

std::string change_since(const Winner& winner, const TuningPlan& plan) {
  if (winner.problem_digest != problem_digest(plan.problem)) {
    return plan.problem.file.path + " has changed since the winner was saved";
  }
  if (winner.problem.empty()) return "the saved winner has not faced the referee";
  for (const auto& [file, digest] : plan.data_files) {
    if (winner.data_files.contains(file) && winner.data_files.at(file) == digest) continue;
    return file + " has changed since the winner was saved";
  }
  return "";
}

std::string update_winners(const std::filesystem::path& file, const TuningPlan& plan,
                           const TuningOutcome& tuned) {
  // A check may have been stricter than the tuning run, or of other data.
  if (plan.only && plan.problem.python) return "";
  // A profiler may make a launch fail, but it does not make an answer wrong.
  const Evaluation* only = plan.only ? tuned.standings.find(*plan.only) : nullptr;
  if (plan.only && (only == nullptr || only->ending != Ending::correctness)) return "";
  mark_other_sizes(file, plan, tuned);
  const std::optional<Winner> saved = saved_winner(file, plan);
  const Evaluation* retried = saved ? outcome_of(*saved, plan.problem, tuned) : nullptr;
  if (saved && !tuned.outvoted.empty()) {
    forget_winner(file, winner_key(plan));
    return "the saved winner has been removed";
  }
  if (tuned.finalists.empty()) {
    if (retried == nullptr ||
        (retried->ending != Ending::correctness && retried->ending != Ending::runtime))
      return "";
    forget_winner(file, winner_key(plan));
    return formatted("the saved winner, {}, is no longer right and has been removed",
                     spell_configuration(plan.problem, retried->configuration));
  }
  const Winner winner = winner_of(plan, tuned);
  if (saved && retried == nullptr && !plan.fresh && change_since(*saved, plan).empty() &&
      saved->seconds < winner.seconds) {
    return formatted(
        "the saved winner stays: it took {} and was not among these tries; --fresh replaces it",
        format_seconds(saved->seconds));
  }
  save_winner(file, winner);
  return "";
}

}  // namespace gpudyno::tune
