#include "tune/winners/validity.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "gpudyno/error.hpp"
#include "tune/problem/expression/expression.hpp"

namespace gpudyno {
namespace {

tune::Datum datum_of(const Value& value) {
  return std::visit([](const auto& held) { return tune::Datum(held); }, value);
}

/// Works out the sizes that follow, and returns whether the conditions hold.
bool meets_conditions(const SizeValidity& validity, const SizeValues& asked, SizeValues& sizes) {
  tune::Scope scope;
  tune::Bindings bindings;
  for (const auto& [name, value] : sizes) {
    scope.push_back({name});
    const bool whole = value == std::floor(value) && std::abs(value) < 0x1p63;
    bindings.push_back(whole ? tune::Datum(static_cast<std::int64_t>(value)) : tune::Datum(value));
  }
  for (const std::string& formula : validity.formulas) {
    const std::size_t equals = formula.find('=');
    const auto size = sizes.find(formula.substr(0, equals));
    if (size == sizes.end() || asked.contains(size->first)) continue;
    tune::Datum& value = bindings[std::distance(sizes.begin(), size)];
    value = tune::Expression(formula.substr(equals + 1), scope, "").evaluate(bindings);
    size->second = value.real();
  }
  for (const auto& [name, value] : validity.settings) {
    tune::Variable& parameter = scope.emplace_back(tune::Variable{name});
    bindings.push_back(datum_of(value));
    if (!validity.choices.contains(name)) continue;
    for (const Value& choice : validity.choices.at(name))
      parameter.choices.push_back(datum_of(choice));
  }
  return std::ranges::all_of(validity.where, [&](const std::string& condition) {
    return tune::Expression(condition, scope, "").evaluate(bindings).is_true();
  });
}

/// A kernel that is wrong at one size has a limit that nobody has stated. If that size was smaller
/// than all the right ones, the limit is taken for a least size; otherwise only the values that
/// were seen to be right are safe.
bool is_like(const SizeValues& wrong, const SizeValues& sizes, const Winner& winner) {
  bool like = true;
  for (const auto& [name, own] : winner.size) {
    if (!wrong.contains(name) || wrong.at(name) == own) continue;
    std::vector<double> right{own};
    for (const SizeValues& seen : winner.validity.value().right_at) {
      if (seen.contains(name)) right.push_back(seen.at(name));
    }
    const double least = std::ranges::min(right);
    const double value = sizes.at(name);
    like = like && (value == wrong.at(name) || (std::ranges::count(right, value) == 0 &&
                                                (wrong.at(name) > least || value < least)));
  }
  return like;
}

}  // namespace

bool is_valid_at(const Winner& winner, const SizeValues& asked) {
  SizeValues sizes = winner.size;
  for (const auto& [name, value] : asked) sizes[name] = value;
  if (!winner.validity || sizes == winner.size) return true;
  try {
    if (!meets_conditions(*winner.validity, asked, sizes)) return false;
  } catch (const Error&) {
    return false;
  }
  return std::ranges::none_of(winner.validity->wrong_at, [&](const SizeValues& wrong) {
    return is_like(wrong, sizes, winner);
  });
}

bool is_outdated(const Winner& winner) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(winner.problem, missing)) {
    const std::ifstream file(winner.problem, std::ios::binary);
    std::ostringstream text;
    text << file.rdbuf();
    if (file.is_open() && outline_digest(text.view()) != winner.problem_outline) return true;
  }
  return has_changed(winner.files) || has_changed(winner.data_files);
}

}  // namespace gpudyno
