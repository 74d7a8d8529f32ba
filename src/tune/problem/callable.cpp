// The Python package has checked what the user gave, and passes the expressions on as they are.
#include <algorithm>

#include "result/codec.hpp"
#include "tune/problem/readers.hpp"

namespace gpudyno::tune {
namespace {

Datum datum_in(const Json& json) {
  return std::visit([](const auto& held) { return Datum(held); }, decode<Value>(json));
}

void read_callable_space(TuningProblem& problem, const Json& root) {
  for (const auto& [name, value] : root.at("sizes").items()) {
    require_new_name(problem.sizes, name, "sizes");
    problem.size_formulas.emplace_back(datum_in(value).spelling(), Scope(), "sizes");
    problem.sizes.push_back({name});
  }
  problem.size_sets = {problem.sizes_with({})};
  Scope scope = problem.sizes;
  require_new_name(scope, "kernel", "sizes");
  scope.push_back({"kernel", {datum_in(root.at("kernel"))}});
  for (const auto& [name, values] : root.at("params").items()) {
    require_new_name(scope, name, "params");
    Variable& parameter = scope.emplace_back(Variable{name});
    for (const Json& value : values) parameter.choices.push_back(datum_in(value));
  }
  problem.space_origin = "params";
  problem.space = SearchSpace({scope.begin() + std::ssize(problem.sizes), scope.end()}, "params");
  for (const Json& condition : root.at("where")) {
    problem.conditions.emplace_back(condition.get<std::string>(), scope, "where");
  }
  std::vector<Configuration>& listed = problem.python.value().listed;
  for (const Json& digits : root.at("listed")) {
    Configuration one = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) one = problem.space.with(one, i + 1, digits[i]);
    listed.push_back(one);
  }
  std::ranges::sort(listed);
}

Operand callable_operand(const Json& entry) {
  Operand operand = parse_operand(entry.at("declaration").get<std::string>(), {}, "inputs", "");
  operand.contents.by_default = entry.value("free", false);
  operand.kept_because = entry.value("kept", "");
  if (!operand.kept_because.empty()) operand.contents = {.kind = Contents::Kind::given};
  if (entry.contains("answer"))
    operand.answer_type = element_type(entry["answer"].get<std::string>());
  return operand;
}

}  // namespace

void read_callable(TuningProblem& problem) {
  const Json root = Json::parse(problem.file.text);
  problem.language = Language::python;
  problem.python = {.worker = root.at("worker"),
                    .most_workers = root.at("most_workers"),
                    .caller = root.at("caller"),
                    .libraries = root.at("libraries"),
                    .code = root.at("code"),
                    .identity = root.at("identity"),
                    .check = root.at("check")};
  problem.source = root.at("source").get<std::string>();
  problem.reference = root.at("reference");
  problem.reference_origin = "reference";
  problem.arguments_origin = "inputs";
  read_callable_space(problem, root);
  for (const Json& entry : root.at("operands")) problem.operands.push_back(callable_operand(entry));

  Scope scope = problem.scope();
  const auto expression_at = [&](const char* key) -> std::optional<Expression> {
    if (root.at(key).is_null()) return std::nullopt;
    return Expression(root[key].get<std::string>(), scope, key);
  };
  const auto number_at = [&](const char* key) {
    return decode<std::optional<double>>(root.at(key));
  };
  problem.flops = expression_at("flops");
  problem.bytes = expression_at("bytes");
  problem.cold_cache = root.at("cold");
  problem.timeout_seconds = number_at("timeout");
  problem.tolerance = {"tolerance", number_at("max_ulp"), number_at("atol"), number_at("rtol")};
  scope.push_back({"rms"});
  if (problem.tolerance.max_ulp) problem.tolerance.scale.emplace("rms", scope, "tolerance");
}

}  // namespace gpudyno::tune
