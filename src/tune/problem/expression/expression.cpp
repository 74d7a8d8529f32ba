#include "tune/problem/expression/expression.hpp"

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/expression/syntax.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {

Expression::Expression(std::string_view text, const Scope& scope, std::string origin)
    : text_(text), origin_(std::move(origin)) {
  try {
    syntax_ = std::make_shared<Syntax>(parse_syntax(text, scope));
  } catch (const Error& error) {
    refuse_input(formatted("{}: in '{}': {}", origin_, excerpt(text_), error.what()));
  }
}

Datum Expression::evaluate(const Bindings& bindings, std::uint64_t* steps) const {
  try {
    return evaluate_syntax(*syntax_, bindings, steps);
  } catch (const Error& error) {
    refuse(bindings, error.what());
  }
}

std::int64_t Expression::integer(const Bindings& bindings) const {
  try {
    return evaluate_syntax(*syntax_, bindings, nullptr).integer();
  } catch (const Error& error) {
    refuse(bindings, error.what());
  }
}

double Expression::real(const Bindings& bindings) const {
  try {
    return evaluate_syntax(*syntax_, bindings, nullptr).real();
  } catch (const Error& error) {
    refuse(bindings, error.what());
  }
}

std::vector<std::size_t> Expression::slots() const {
  std::vector<std::size_t> read;
  read.reserve(syntax_->names.size());
  for (const auto& [slot, name] : syntax_->names) read.push_back(slot);
  return read;
}

void Expression::refuse(const Bindings& bindings, std::string_view cause) const {
  std::string values;
  for (const auto& [slot, name] : syntax_->names) {
    values +=
        formatted("{} {}={}", values.empty() ? " with" : ",", name, bindings[slot].spelling());
  }
  refuse_input(formatted("{}: in '{}'{}: {}", origin_, excerpt(text_), values, cause));
}

}  // namespace gpudyno::tune
