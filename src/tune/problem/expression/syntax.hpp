// An expression's tree, between the parser and the evaluator.
#pragma once

#include <map>

#include "tune/problem/expression/expression.hpp"

namespace gpudyno::tune {

struct Token {
  enum class Kind : std::uint8_t { literal, word, sign, end };
  Kind kind = Kind::end;
  std::string_view text;
  Datum literal;
};

/// The last token is an end.
std::vector<Token> tokens_of(std::string_view text);

enum class Relation : std::uint8_t { less, at_most, greater, at_least, equal, unequal, in, not_in };

struct Function {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Datum (*call)(const std::vector<Datum>& arguments);
};

std::span<const Function> functions();

inline constexpr std::size_t longest_list = 100'000;
void require_listable(std::uint64_t length);

struct Node {
  enum class Kind : std::uint8_t {
    literal,
    variable,
    loop_variable,
    arithmetic,
    comparison,  ///< A chain: `relations` stand between the operands.
    both,
    either,
    negation,
    choice,  ///< Condition, then, else.
    list,
    loop,  ///< The list to go over, and the list that each item gives; these are joined.
    subscript,
    call,
  };
  Kind kind = Kind::literal;
  std::vector<Node> operands;
  Datum literal;
  std::size_t slot = 0;
  Arithmetic arithmetic = Arithmetic::add;
  std::vector<Relation> relations;
  const Function* function = nullptr;
  int depth = 0;
};

struct Syntax {
  Node root;
  std::map<std::size_t, std::string> names;  ///< Of the slots that it reads.
};

Syntax parse_syntax(std::string_view text, const Scope& scope);
Datum evaluate_syntax(const Syntax& syntax, const Bindings& bindings, std::uint64_t* steps);

}  // namespace gpudyno::tune
