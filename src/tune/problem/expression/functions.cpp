// The functions that an expression can call.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/format.hpp"
#include "tune/problem/expression/syntax.hpp"

namespace gpudyno::tune {
namespace {

using Data = const std::vector<Datum>&;

/// min(a, b) and min([a, b]) mean the same.
Data devices(Data arguments) {
  Data all = arguments.size() == 1 ? arguments[0].items() : arguments;
  if (all.empty()) refuse_input("an empty list has no smallest or largest item");
  return all;
}

Datum negated(const Datum& number) { return calculate(Arithmetic::subtract, Datum(), number); }

Datum rounded_up_quotient(const Datum& a, const Datum& b) {
  return negated(calculate(Arithmetic::floor_divide, negated(a), b));
}

Datum range_of(Data arguments) {
  const std::int64_t start = arguments.size() > 1 ? arguments[0].integer() : 0;
  const std::int64_t stop = arguments[arguments.size() > 1 ? 1 : 0].integer();
  const std::int64_t step = arguments.size() > 2 ? arguments[2].integer() : 1;
  if (step == 0) refuse_input("range() cannot take a step of 0");
  const Datum distance = calculate(Arithmetic::subtract, stop, start);
  const auto length = std::max<std::int64_t>(0, rounded_up_quotient(distance, step).integer());
  require_listable(length);
  std::vector<Datum> items;
  items.reserve(length);
  for (std::int64_t i = 0; i < length; ++i) items.emplace_back(start + i * step);
  return items;
}

Datum sum_of(Data arguments) {
  Datum total;
  for (const Datum& item : arguments[0].items()) total = calculate(Arithmetic::add, total, item);
  return total;
}

Datum made_whole(const Datum& number, double (*rounding)(double)) {
  return number.is_integer() ? number.integer() : Datum(rounding(number.real())).integer();
}

constexpr std::array<Function, 18> function_table{{
    {"abs", 1, 1, [](Data x) { return x[0].real() < 0 ? negated(x[0]) : x[0]; }},
    {"all", 1, 1,
     [](Data x) { return Datum::truth(std::ranges::all_of(x[0].items(), &Datum::is_true)); }},
    {"any", 1, 1,
     [](Data x) { return Datum::truth(std::ranges::any_of(x[0].items(), &Datum::is_true)); }},
    {"ceil", 1, 1, [](Data x) { return made_whole(x[0], std::ceil); }},
    {"ceil_div", 2, 2, [](Data x) { return rounded_up_quotient(x[0], x[1]); }},
    {"float", 1, 1, [](Data x) { return Datum(x[0].real()); }},
    {"floor", 1, 1, [](Data x) { return made_whole(x[0], std::floor); }},
    {"int", 1, 1, [](Data x) { return made_whole(x[0], std::trunc); }},
    {"len", 1, 1, [](Data x) { return Datum(std::ssize(x[0].items())); }},
    {"list", 1, 1, [](Data x) { return Datum(x[0].items()); }},
    {"log2", 1, 1, [](Data x) { return Datum(std::log2(x[0].real())); }},
    {"max", 1, longest_list, [](Data x) { return std::ranges::max(devices(x), is_less); }},
    {"min", 1, longest_list, [](Data x) { return std::ranges::min(devices(x), is_less); }},
    {"pow", 2, 2, [](Data x) { return calculate(Arithmetic::power, x[0], x[1]); }},
    {"range", 1, 3, range_of},
    {"round", 1, 1, [](Data x) { return made_whole(x[0], std::nearbyint); }},
    {"sqrt", 1, 1, [](Data x) { return Datum(std::sqrt(x[0].real())); }},
    {"sum", 1, 1, sum_of},
}};

}  // namespace

std::span<const Function> functions() { return function_table; }

void require_listable(std::uint64_t length) {
  if (length > longest_list) refuse_input(formatted("a list has over {} items", longest_list));
}

}  // namespace gpudyno::tune
