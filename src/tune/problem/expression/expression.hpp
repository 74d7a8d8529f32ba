// The part of Python's expressions that problem files use. Integers are checked, steps and depth
// are limited, and an expression sees nothing but its Scope.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tune/problem/expression/datum.hpp"

namespace gpudyno::tune {

/// A name that expressions may use. Its position in the Scope is its slot.
struct Variable {
  std::string name;
  /// All values of a tuning parameter, which max(NAME) and min(NAME) range over.
  std::vector<Datum> choices;
};
using Scope = std::vector<Variable>;

/// A value for each slot.
using Bindings = std::vector<Datum>;

struct Syntax;

/// Every mistake is an input Error that starts with the expression's origin.
class Expression {
 public:
  /// `origin` says where the text stands, such as "power.toml:5".
  Expression(std::string_view text, const Scope& scope, std::string origin);

  /// Adds the steps that it took to `steps`, if given.
  [[nodiscard]] Datum evaluate(const Bindings& bindings, std::uint64_t* steps = nullptr) const;
  [[nodiscard]] std::int64_t integer(const Bindings& bindings) const;
  [[nodiscard]] double real(const Bindings& bindings) const;

  /// The slots that it reads.
  [[nodiscard]] std::vector<std::size_t> slots() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  /// Throws, giving the origin, the text and the values that it read.
  [[noreturn]] void refuse(const Bindings& bindings, std::string_view cause) const;

 private:
  std::string text_;
  std::string origin_;
  std::shared_ptr<const Syntax> syntax_;
};

}  // namespace gpudyno::tune
