#include "tune/referee/trial.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "result/names.hpp"
#include "tune/referee/patterns.hpp"

namespace gpudyno::tune {
namespace {

/// In the order of Pattern: for inputs with no range, and for those with one where that differs.
constexpr std::array<std::pair<std::string_view, std::string_view>, names(Pattern{}).size()>
    pattern_words{{{"the problem's data", ""},
                   {"random inputs of either sign", ""},
                   {"all inputs positive", "inputs in the upper part of their range"},
                   {"all inputs negative", "inputs in the lower part of their range"},
                   {"inputs eight times larger", ""},
                   {"inputs a hundred times larger", ""},
                   {"many equal inputs", ""},
                   {"a scale for each row", ""},
                   {"huge inputs", ""},
                   {"tiny inputs", ""},
                   {"inputs far above zero", "inputs at the top of their range"},
                   {"inputs far below zero", "inputs at the bottom of their range"},
                   {"inputs that rise along each row", ""},
                   {"half of the inputs zero", ""},
                   {"one outlier in a thousand inputs", ""},
                   {"three inputs that outweigh the rest", ""},
                   {"whole numbers over their type's range", ""},
                   {"whole numbers near their type's largest", ""},
                   {"outputs that start at random numbers", ""},
                   {"another value", ""},
                   {"inputs of -1, 0 and 1", ""}}};

constexpr std::array<std::string_view, names(Redraw{}).size()> redraw_words{
    "",
    ", then changed in one place",
    ", then changed in a few places",
    ", then changed in many places",
    ", then changed everywhere",
    ", then made large in three places"};

}  // namespace

std::string describe_trial(const TuningProblem& problem, const Trial& trial) {
  const Draw& draw = trial.draw;
  const auto [free, stated] = pattern_words.at(static_cast<std::size_t>(draw.pattern));
  const bool all_stated = std::ranges::none_of(
      problem.operands, [](const Operand& one) { return domain_of(one) == Domain::any_real; });
  std::string data(all_stated && !stated.empty() ? stated : free);
  data += redraw_words.at(static_cast<std::size_t>(draw.redraw));
  if (draw.operand) data += " in " + problem.operands.at(*draw.operand).name;
  const std::string size = problem.spell_size(problem.sizes_with(trial.sizes));
  return size.empty() ? data : size + "; " + data;
}

std::string describe_refusal(const TuningProblem& problem, const Trial& trial,
                             const std::string& fault) {
  std::string_view remedy;
  if (trial.kind == TrialKind::other_sizes)
    remedy = ". If it is not meant for such sizes, say so in 'where'";
  if (trial.kind == TrialKind::other_data && trial.draw.pattern < Pattern::started) {
    remedy = problem.python
                 ? ". If it is not meant for such inputs, say so in 'domains'"
                 : ". If it is not meant for such inputs, state their range as uniform(LOW, HIGH)";
  }
  return formatted("{}. Trial: {} ({}){}", fault, name_of(trial.kind),
                   describe_trial(problem, trial), remedy);
}

}  // namespace gpudyno::tune
