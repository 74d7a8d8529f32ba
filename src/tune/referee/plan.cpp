#include "tune/referee/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpudyno/error.hpp"
#include "tune/referee/patterns.hpp"

namespace gpudyno::tune {
namespace {

/// Problems may have hundreds of sizes or operands, and each gets trials of its own.
constexpr std::size_t most_singled_out = 6;

/// Whether the problem can be set up at these sizes, with its files and formulas as they are.
bool is_possible(const TuningProblem& problem, const Params& sizes,
                 const std::vector<Configuration>& configurations) try {
  const Bindings values = problem.sizes_with(sizes);
  for (const Configuration configuration : configurations) {
    const Bindings bindings = problem.bindings(configuration, values);
    if (!problem.admits(bindings)) return false;
    check_launch(problem, bindings);
  }
  return std::ranges::all_of(problem.operands, [&](const Operand& operand) {
    return (operand.contents.file.empty() && !operand.answer) ||
           operand.shape(problem.bindings(0, values)) == operand.shape(problem.bindings(0));
  });
} catch (const Error&) {
  return false;
}

/// The whole sizes that are free to choose and that shape some array.
std::vector<std::pair<std::string, i64>> free_sizes(const TuningProblem& problem) {
  const std::vector<Expression>& formulas = problem.size_formulas;
  // What a size means to a Python problem is known only to its inputs().
  std::vector<bool> shapes(formulas.size(), problem.python.has_value());
  const auto mark = [&](const Expression& expression) {
    for (const std::size_t slot : expression.slots()) {
      if (slot < shapes.size()) shapes[slot] = true;
    }
  };
  for (const Operand& operand : problem.operands) {
    if (operand.is_buffer()) std::ranges::for_each(operand.extents, mark);
  }
  for (std::size_t i = formulas.size(); i-- > 0;) {
    if (shapes[i]) mark(formulas[i]);
  }
  std::vector<std::pair<std::string, i64>> sizes;
  for (std::size_t i = 0; i < formulas.size() && sizes.size() < most_singled_out; ++i) {
    const double value = problem.size_sets[0][i].real();
    if (shapes[i] && formulas[i].slots().empty() && value >= 1 && value < 0x1p53 &&
        value == std::floor(value)) {
      sizes.emplace_back(problem.sizes[i].name, static_cast<i64>(value));
    }
  }
  return sizes;
}

/// From `wanted` up: its neighbours, and then the next multiples of ever larger powers of two,
/// which is what conditions mostly ask for.
std::vector<i64> sizes_from(i64 wanted, i64 most) {
  std::vector<i64> values(256);
  std::iota(values.begin(), values.end(), wanted);
  for (i64 tile = 256; tile <= most; tile *= 2) {
    for (const i64 next : {1, 2, 3}) values.push_back((wanted / tile + next) * tile);
  }
  std::erase_if(values, [&](i64 value) { return value > most; });
  return values;
}

std::vector<std::size_t> operands_in(const TuningProblem& problem,
                                     std::initializer_list<Domain> domains) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < problem.operands.size() && found.size() < most_singled_out; ++i) {
    if (std::ranges::count(domains, domain_of(problem.operands[i])) > 0) found.push_back(i);
  }
  return found;
}

bool has_input(const TuningProblem& problem, Domain domain, Contents::Kind kind) {
  return std::ranges::any_of(problem.operands, [&](const Operand& one) {
    return domain_of(one) == domain && one.contents.kind == kind;
  });
}

std::vector<Pattern> real_patterns(const TuningProblem& problem) {
  using enum Pattern;
  const bool free = !operands_in(problem, {Domain::any_real}).empty();
  const bool real_range = std::ranges::any_of(problem.operands, [](const Operand& one) {
    return domain_of(one) == Domain::stated && one.type.is_real();
  });
  std::vector<Pattern> patterns;
  if (has_input(problem, Domain::any_real, Contents::Kind::value)) patterns.push_back(either_sign);
  if (free && has_f16(problem)) patterns.push_back(eightfold);
  if (free) patterns.push_back(hundredfold);
  if (free || real_range) patterns.push_back(row_scales);
  if (free || !operands_in(problem, {Domain::stated}).empty()) {
    patterns.insert(patterns.end(), {positive, negative, high_offset, low_offset, rising});
  }
  if (free || real_range) patterns.insert(patterns.end(), {zeros, outliers, spikes, tiny});
  if (free) patterns.push_back(huge);
  if (free || real_range) patterns.push_back(ties);
  return patterns;
}

}  // namespace

std::vector<Trial> size_trials(const TuningProblem& problem,
                               const std::vector<Configuration>& configurations) {
  const auto sizes = free_sizes(problem);
  std::vector<Trial> trials;
  const auto add = [&](const Params& chosen) {
    const Trial trial{TrialKind::other_sizes, {.seed = 3}, chosen};
    if (chosen.empty()) return;
    std::erase(trials, trial);
    trials.push_back(trial);
  };
  const auto with_next = [&](Params chosen, const std::string& name, i64 timed, i64 wanted,
                             i64 most) {
    for (const i64 value : sizes_from(wanted, most)) {
      chosen[name] = value;
      if (value != timed && is_possible(problem, chosen, configurations)) return chosen;
    }
    chosen.erase(name);
    return chosen;
  };
  // Each alone, since one size may be tied to a tile while another is free.
  for (const auto& [name, timed] : sizes) {
    add(with_next({}, name, timed, timed + 1, 2 * timed));
    // One short of a multiple of 16, so that every narrower vector has a longest tail.
    if (timed > 4)
      add(with_next({}, name, timed, std::max<i64>(3, timed * 3 / 128 * 16 - 1), timed));
    add(with_next({}, name, timed, 1, timed));
  }
  // Some tiles in each direction, and yet quick under compute-sanitizer.
  constexpr std::array<i64, 3> small_by_count{8195, 133, 69};
  Params small;
  for (const auto& [name, timed] : sizes) {
    const i64 wanted = small_by_count.at(std::min<std::size_t>(sizes.size(), 3) - 1);
    small = with_next(small, name, timed, wanted + 2 * std::ssize(small), timed);
  }
  add(small);
  return trials;
}

std::vector<Trial> data_trials(const TuningProblem& problem) {
  std::vector<Trial> trials;
  const auto add = [&](Pattern pattern, std::optional<std::size_t> operand = {}) {
    trials.push_back({TrialKind::other_data, {pattern, 10 + trials.size(), Redraw::none, operand}});
  };
  for (const Pattern pattern : real_patterns(problem)) add(pattern);
  // One array may hold indices, and another numbers that overflow.
  const std::vector<std::size_t> wholes = operands_in(problem, {Domain::any_whole});
  for (const Pattern pattern : {Pattern::whole_range, Pattern::whole_top}) {
    if (!wholes.empty()) add(pattern);
    for (std::size_t i = 0; wholes.size() > 1 && i < wholes.size(); ++i) add(pattern, wholes[i]);
  }
  for (const std::size_t one : operands_in(problem, {Domain::start})) add(Pattern::started, one);
  for (const std::size_t one : operands_in(problem, {Domain::own_scalar}))
    add(Pattern::scalar, one);

  const std::vector<std::size_t> inputs =
      operands_in(problem, {Domain::any_real, Domain::any_whole, Domain::stated});
  const Pattern base = has_input(problem, Domain::any_real, Contents::Kind::value)
                           ? Pattern::either_sign
                           : Pattern::declared;
  const auto redraw = [&](Redraw how, std::optional<std::size_t> operand = {}) {
    trials.push_back({TrialKind::new_data, {base, 10 + trials.size(), how, operand}});
  };
  if (inputs.empty()) return trials;
  for (const Redraw how : {Redraw::one_place, Redraw::few_places, Redraw::many_places}) redraw(how);
  if (!operands_in(problem, {Domain::any_real}).empty()) redraw(Redraw::spikes);
  for (const std::size_t one : inputs) redraw(Redraw::everywhere, one);
  return trials;
}

bool has_random_input(const TuningProblem& problem) {
  return std::ranges::any_of(problem.operands, [](const Operand& one) {
    return one.contents.kind == Contents::Kind::uniform ||
           one.contents.kind == Contents::Kind::normal ||
           one.contents.kind == Contents::Kind::given;
  });
}

bool always_counts(const TuningProblem& problem, const Trial& trial) {
  using enum Pattern;
  const Pattern pattern = trial.draw.pattern;
  // A kernel that is checked alone has the reference for its baseline, which has just answered.
  if (trial.kind == TrialKind::other_sizes || pattern == started)
    return problem.python && problem.python->check;
  if (trial.kind == TrialKind::own_scale) return false;
  if (trial.draw.redraw == Redraw::spikes) return false;
  // Here even a baseline is held to its own answers.
  if (pattern == declared || trial.kind == TrialKind::new_data) return true;
  if (problem.reference.empty()) return false;
  // A normal distribution has no bounds, but it does tell what magnitudes the user has in mind.
  const bool moderate =
      pattern <= row_scales && !has_input(problem, Domain::any_real, Contents::Kind::normal);
  return moderate || pattern == whole_range || pattern == whole_top;
}

}  // namespace gpudyno::tune
