#include <algorithm>
#include <array>
#include <charconv>

#include "core/format.hpp"
#include "tune/problem/expression/syntax.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

Token number_token(std::string_view rest) {
  const bool hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char next = rest[length];
    const bool after_e = !hexadecimal && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    const bool exponent_sign = after_e && (next == '+' || next == '-');
    if (!is_name_character(next) && next != '.' && !exponent_sign) break;
  }
  const std::string_view text = rest.substr(0, length);
  std::string digits(text.substr(hexadecimal ? 2 : 0));
  std::erase(digits, '_');
  const char* const end = digits.data() + digits.size();

  const bool whole = hexadecimal || digits.find_first_of(".eE") == std::string::npos;
  std::int64_t integer = 0;
  double real = 0;
  const auto [stop, error] =
      whole ? std::from_chars(digits.data(), end, integer, hexadecimal ? 16 : 10)
            : std::from_chars(digits.data(), end, real);
  if (error == std::errc::result_out_of_range) {
    refuse_input(formatted("overflow: {} does not fit 64 bits", excerpt(text)));
  }
  if (error != std::errc() || stop != end) {
    refuse_input(
        formatted("'{}' is not a number; write it like 1024, 0.5 or 2**20", excerpt(text)));
  }
  return {Token::Kind::literal, text, whole ? Datum(integer) : Datum(real)};
}

Token text_token(std::string_view rest) {
  constexpr std::size_t longest_text = 256;
  const std::size_t close = rest.find(rest.front(), 1);
  if (close == std::string_view::npos) refuse_input("a quote is not closed");
  if (close > longest_text) refuse_input(formatted("text is over {} characters", longest_text));
  return {Token::Kind::literal, rest.substr(0, close + 1), std::string(rest.substr(1, close - 1))};
}

Token sign_token(std::string_view rest) {
  using Habit = std::pair<std::string_view, std::string_view>;
  constexpr std::array<std::string_view, 8> pairs{"**", "//", "<<", ">>", "<=", ">=", "==", "!="};
  constexpr std::array habits{Habit{"&&", "and"}, Habit{"||", "or"}, Habit{"!", "not"},
                              Habit{"=", "=="}, Habit{"?", "A if CONDITION else B"}};
  if (std::ranges::count(pairs, rest.substr(0, 2)) > 0)
    return {Token::Kind::sign, rest.substr(0, 2)};
  for (const auto& [habit, python] : habits) {
    if (rest.starts_with(habit)) {
      refuse_input(formatted("expressions are Python's: write '{}' for '{}'", python, habit));
    }
  }
  if (std::string_view("+-*/%&|^~<>()[],").find(rest.front()) == std::string_view::npos) {
    refuse_input(formatted("an expression cannot go on with '{}'", excerpt(rest)));
  }
  return {Token::Kind::sign, rest.substr(0, 1)};
}

Token first_token(std::string_view rest) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return number_token(rest);
  }
  if (rest[0] == '\'' || rest[0] == '"') return text_token(rest);
  if (!is_name_character(rest[0])) return sign_token(rest);
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
  if (word == "True" || word == "true") return {Token::Kind::literal, word, Datum::truth(true)};
  if (word == "False" || word == "false") return {Token::Kind::literal, word, Datum::truth(false)};
  return {Token::Kind::word, word};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  constexpr std::size_t longest_expression = 16'384;
  if (text.size() > longest_expression) {
    refuse_input(formatted("the expression is over {} characters long", longest_expression));
  }
  std::vector<Token> tokens;
  for (text = trimmed(text); !text.empty();
       text = trimmed(text.substr(tokens.back().text.size()))) {
    tokens.push_back(first_token(text));
  }
  tokens.emplace_back();
  return tokens;
}

}  // namespace gpudyno::tune
