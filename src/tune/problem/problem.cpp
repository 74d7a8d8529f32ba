#include "tune/problem/problem.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/readers.hpp"
#include "tune/problem/whole_numbers.hpp"

namespace gpudyno::tune {
namespace {

std::uint64_t amount_of(const Expression& expression, const Bindings& bindings) {
  const double amount = expression.real(bindings);
  if (amount < 0 || amount >= 0x1p63) expression.refuse(bindings, "it must be from 0 to 2**63");
  return static_cast<std::uint64_t>(std::round(amount));
}

void check_contents(const Operand& operand, const Bindings& bindings) {
  const Contents& contents = operand.contents;
  if (contents.kind == Contents::Kind::value) {
    void(operand.element_of(contents, bindings));
    return;
  }
  if (!contents.numbers || contents.kind == Contents::Kind::formula) return;
  const Datum pair = contents.numbers->evaluate(bindings);
  if (!pair.is_list() || pair.items().size() != 2 ||
      !std::ranges::all_of(pair.items(), &Datum::is_number)) {
    contents.numbers->refuse(bindings, "write uniform(LOW, HIGH) or normal(MEAN, DEVIATION)");
  }
  if (operand.type.is_real()) return;
  const ExactNumber low = exact_of(pair.items()[0]);
  const ExactNumber high = exact_of(pair.items()[1]);
  if (contents.kind == Contents::Kind::normal || !can_hold(operand.type, std::floor(low)) ||
      !can_hold(operand.type, std::ceil(high) - 1) || low + 1 >= high) {
    contents.numbers->refuse(
        bindings,
        formatted("write uniform(LOW, HIGH), which gives LOW to HIGH - 1, for two or more "
                  "values that {} can hold",
                  operand.type.name));
  }
}

void check_operands(const TuningProblem& problem) {
  std::set<std::string> names;
  for (const Operand& operand : problem.operands) {
    if (!operand.of_one_launch && !names.insert(operand.name).second) {
      refuse_input(formatted("{}: two arguments are named {}", operand.origin, operand.name));
    }
    const bool cuda = problem.language == Language::cuda;
    if (operand.role == Role::local && cuda) {
      refuse_input(operand.origin + ": 'local' is OpenCL's; for CUDA write shared = \"BYTES\"");
    }
    if (operand.role == Role::symbol && !cuda) {
      refuse_input(operand.origin + ": OpenCL has no symbols; pass a __constant pointer as 'in'");
    }
    if (!operand.is_buffer()) continue;
    // A reference kernel is built with each configuration, and so can answer for its own arrays.
    for (const Expression& extent : operand.extents) {
      if (problem.has_reference_kernel()) break;
      require_fixed(problem, extent,
                    ". An array may follow a parameter if it is 'scratch', or if [check] has a "
                    "reference kernel");
    }
    if (operand.contents.numbers && operand.contents.kind != Contents::Kind::formula) {
      require_fixed(problem, *operand.contents.numbers);
    }
  }
}

}  // namespace

void check_launch(const TuningProblem& problem, const Bindings& bindings) {
  for (const LaunchStep& launch : problem.launches) void(launch.geometry(bindings));
  void(problem.bytes_moved(bindings));
  void(problem.operations(bindings));
  for (const Operand& operand : problem.operands) {
    void(operand.elements(bindings));
    check_contents(operand, bindings);
  }
}

Scope TuningProblem::scope() const {
  Scope all = sizes;
  all.insert(all.end(), space.parameters().begin(), space.parameters().end());
  return all;
}

Bindings TuningProblem::bindings(Configuration configuration, std::size_t size_set) const {
  return bindings(configuration, size_sets.at(size_set));
}

Bindings TuningProblem::sizes_with(const Params& replaced) const {
  if (replaced.empty() && !size_sets.empty()) return size_sets[0];
  Bindings values;
  for (std::size_t i = 0; i < size_formulas.size(); ++i) {
    const auto found = replaced.find(sizes[i].name);
    const Datum value = found == replaced.end()
                            ? size_formulas[i].evaluate(values)
                            : std::visit([](const auto& one) { return Datum(one); }, found->second);
    if (!value.is_number()) size_formulas[i].refuse(values, "a size must be a number");
    values.push_back(value);
  }
  return values;
}

Bindings TuningProblem::bindings(Configuration configuration, Bindings size_values) const {
  Bindings all = std::move(size_values);
  for (std::size_t i = 0; i < space.parameters().size(); ++i) {
    all.push_back(space.value(configuration, i));
  }
  return all;
}

Configuration TuningProblem::shaper_of(Configuration configuration) const {
  Configuration kept = 0;
  for (const Operand& operand : operands) {
    if (!operand.is_buffer()) continue;
    for (const Expression& extent : operand.extents) {
      for (const std::size_t slot : extent.slots()) {
        const std::size_t parameter = slot - sizes.size();
        if (slot < sizes.size() || parameter >= space.parameters().size()) continue;
        kept = space.with(kept, parameter, space.digit(configuration, parameter));
      }
    }
  }
  return kept;
}

std::vector<std::size_t> TuningProblem::reference_arguments() const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& one = operands[i];
    if (one.role != Role::scratch && one.role != Role::symbol && !one.of_one_launch) {
      positions.push_back(i);
    }
  }
  return positions;
}

std::string TuningProblem::name() const {
  const std::string first = space.value(0, 0).spelling();
  return first.substr(0, first.find('<'));
}

bool TuningProblem::has_stored_answers() const {
  return std::ranges::all_of(
      operands, [](const Operand& operand) { return !operand.is_output() || operand.answer; });
}

std::vector<std::filesystem::path> TuningProblem::data_files() const {
  std::vector<std::filesystem::path> files;
  for (const Operand& operand : operands) {
    for (const auto& named : {operand.contents.file, operand.answer.value_or(Contents()).file}) {
      if (!named.empty()) files.push_back(named);
    }
  }
  return files;
}

Subject TuningProblem::subject(Configuration configuration) const {
  Subject subject{"tune." + name(), space.value(configuration, 0).spelling()};
  for (std::size_t i = 1; i < space.parameters().size(); ++i) {
    subject.params[space.parameters()[i].name] = space.value(configuration, i).value();
  }
  return subject;
}

Params TuningProblem::size_params(const Bindings& values) const {
  Params params;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const Datum& value = values[i];
    if (!value.is_list()) params[sizes[i].name] = value.value();
    for (std::size_t item = 0; value.is_list() && item < value.items().size(); ++item) {
      params[formatted("{}[{}]", sizes[i].name, item)] = value.items()[item].value();
    }
  }
  return params;
}

std::string TuningProblem::spell_size(const Bindings& values) const {
  std::vector<std::string> settings;
  for (const auto& [name, value] : size_params(values))
    settings.push_back(name + "=" + to_string(value));
  return joined(settings, ", ");
}

bool TuningProblem::admits(const Bindings& bindings) const {
  return std::ranges::all_of(
      conditions, [&](const Expression& one) { return one.evaluate(bindings).is_true(); });
}

std::array<std::size_t, 3> extents_of(const std::vector<Expression>& expressions,
                                      const Bindings& bindings) {
  std::array<std::size_t, 3> extents = {1, 1, 1};
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    extents.at(i) = std::max<std::int64_t>(0, expressions[i].integer(bindings));
  }
  return extents;
}

Geometry TuningProblem::geometry(const Bindings& bindings) const {
  return launches.empty() ? Geometry() : launches.front().geometry(bindings);
}

Geometry LaunchStep::geometry(const Bindings& bindings) const {
  return {extents_of(shape.grid, bindings), extents_of(shape.block, bindings),
          shared_bytes ? amount_of(*shared_bytes, bindings) : 0};
}

std::uint64_t TuningProblem::bytes_moved(const Bindings& bindings) const {
  if (bytes) return amount_of(*bytes, bindings);
  std::uint64_t total = 0;
  for (const Operand& operand : operands) {
    if (!operand.is_buffer()) continue;
    total +=
        operand.elements(bindings) * operand.type.bytes() * (operand.role == Role::inout ? 2 : 1);
  }
  return total;
}

std::uint64_t TuningProblem::operations(const Bindings& bindings) const {
  return flops ? amount_of(*flops, bindings) : 0;
}

void require_fixed(const TuningProblem& problem, const Expression& expression,
                   std::string_view other_way) {
  Bindings bindings = problem.bindings(0);
  for (const std::size_t slot : expression.slots()) {
    if (slot < problem.sizes.size() || slot >= bindings.size()) continue;
    const auto& [name, choices] = problem.space.parameters()[slot - problem.sizes.size()];
    if (choices.size() == 1) continue;
    bindings.emplace_back(1.0);  // For `rms`, which only a scale has.
    expression.refuse(
        bindings,
        formatted(
            "all configurations share their data and their check, so it cannot depend on {0}; "
            "max({0}) gives the largest value{1}",
            name, other_way));
  }
}

void require_new_name(const Scope& scope, const std::string& name, const std::string& origin) {
  constexpr std::size_t most_names = 256;
  if (!is_name(name)) {
    refuse_input(
        formatted("{}: '{}' is not a name; use letters, digits and _", origin, excerpt(name)));
  }
  if (std::ranges::count(scope, name, &Variable::name) > 0) {
    refuse_input(formatted("{}: the name {} is taken; choose another", origin, name));
  }
  // So that hundreds of long lists are not all made before the space is refused.
  void(SearchSpace::combinations_of(scope, origin));
  if (scope.size() >= most_names) refuse_input(formatted("{}: over {} names", origin, most_names));
}

Variable make_parameter(const std::string& name, const Datum& values, const std::string& origin) {
  Variable parameter{name};
  std::set<std::string> seen;
  for (const Datum& value : values.is_list() ? values.items() : std::vector{values}) {
    if (value.is_list() || value.spelling().find_first_of("\r\n") != std::string::npos) {
      refuse_input(
          formatted("{}: each value of {} must be a number or a line of text", origin, name));
    }
    if (seen.insert(value.spelling()).second) parameter.choices.push_back(value);
  }
  if (seen.empty()) refuse_input(formatted("{}: {} needs at least one value", origin, name));
  return parameter;
}

TuningProblem parse_problem(const ProblemFile& file) {
  TuningProblem problem{.file = file};
  std::string_view text = file.text;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (ending_of(file.path) == callable_ending) {
    read_callable(problem);
    return problem;
  }
  const bool json = trimmed(text).starts_with('{') || ending_of(file.path) == ".json";
  problem.launches.resize(1);
  (json ? read_t1 : read_toml)(problem);
  check_operands(problem);
  // A lone launch takes every argument.
  std::vector<std::size_t>& arguments = problem.launches.at(0).arguments;
  if (!arguments.empty()) return problem;
  for (std::size_t i = 0; i < problem.operands.size(); ++i) {
    if (problem.operands[i].role != Role::symbol) arguments.push_back(i);
  }
  return problem;
}

std::vector<Configuration> list_configurations(const TuningProblem& problem) {
  std::vector<Configuration> valid;
  if (problem.python) valid = problem.python->listed;
  if (valid.empty()) {
    valid = valid_configurations(problem.space, problem.size_sets.front(), problem.conditions,
                                 problem.space_origin);
  } else {
    std::erase_if(valid, [&](Configuration one) { return !problem.admits(problem.bindings(one)); });
  }
  if (valid.empty()) {
    refuse_input(formatted("{}: none of the {} combinations meets every condition; loosen one",
                           problem.conditions.front().origin(), problem.space.combinations()));
  }
  constexpr std::size_t most_checked = 5000;
  const std::size_t stride = (1 + valid.size() * problem.size_sets.size() / most_checked) | 1U;
  for (std::size_t size_set = 0; size_set < problem.size_sets.size(); ++size_set) {
    for (std::size_t i = 0; i < valid.size(); i += stride) {
      const Bindings bindings = problem.bindings(valid[i], size_set);
      if (problem.admits(bindings)) check_launch(problem, bindings);
    }
  }
  return valid;
}

Configuration parse_configuration(const TuningProblem& problem, std::string_view text) {
  const Scope& parameters = problem.space.parameters();
  Configuration configuration = 0;
  for (const std::string_view setting : split_at_commas(text)) {
    const std::size_t equals = setting.find('=');
    const std::string_view name = trimmed(setting.substr(0, equals));
    const auto found = std::ranges::find(parameters, name, &Variable::name);
    std::vector<std::string> known;
    if (found == parameters.end() || equals == std::string_view::npos) {
      for (const Variable& parameter : parameters) known.push_back(parameter.name + "=VALUE");
      refuse_input(
          formatted("'{}' sets no parameter; write {}", excerpt(setting), joined(known, ",")));
    }
    for (const Datum& choice : found->choices) known.push_back(choice.spelling());
    const auto value = std::ranges::find(known, trimmed(setting.substr(equals + 1)));
    if (value == known.end()) {
      refuse_input(formatted("'{}' is not in the space: the values of {} are {}", excerpt(setting),
                             name, excerpt(joined(known, ", "))));
    }
    configuration =
        problem.space.with(configuration, found - parameters.begin(), value - known.begin());
  }
  return configuration;
}

std::string spell_configuration(const TuningProblem& problem, Configuration configuration) {
  const Scope& parameters = problem.space.parameters();
  std::vector<std::string> settings;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (i == 0 && parameters.size() > 1 && parameters[0].choices.size() == 1) continue;
    settings.push_back(parameters[i].name + "=" + problem.space.value(configuration, i).spelling());
  }
  return joined(settings, ",");
}

}  // namespace gpudyno::tune
