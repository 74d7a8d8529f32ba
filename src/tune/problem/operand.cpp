#include "tune/problem/operand.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"

namespace gpudyno::tune {
namespace {

constexpr std::array<ElementType, 14> element_types{{{"f16", {16, 10, 1}},
                                                     {"bf16", {16, 7, 1}},
                                                     {"f32", {32, 23, 1}},
                                                     {"f64", {64, 52, 1}},
                                                     {"c32", {32, 23, 1}, 2},
                                                     {"c64", {64, 52, 1}, 2},
                                                     {"i8", {8, 0, 1}},
                                                     {"i16", {16, 0, 1}},
                                                     {"i32", {32, 0, 1}},
                                                     {"i64", {64, 0, 1}},
                                                     {"u8", {8, 0, 0}},
                                                     {"u16", {16, 0, 0}},
                                                     {"u32", {32, 0, 0}},
                                                     {"u64", {64, 0, 0}}}};

constexpr std::string_view operand_form =
    "write an array as 'in f32 x[n]' (or out, inout, scratch) and a scalar as 'i32 n'";

Role role_named(std::string_view word) {
  const std::map<std::string_view, Role> roles{{"in", Role::in},
                                               {"out", Role::out},
                                               {"inout", Role::inout},
                                               {"local", Role::local},
                                               {"scratch", Role::scratch}};
  if (roles.contains(word)) return roles.at(word);
  const std::string_view stem = word.ends_with("put") ? word.substr(0, word.size() - 3) : word;
  refuse_input(formatted("'{}' is not a direction{}", excerpt(word),
                         likely_fix(stem, {"in", "out", "inout", "local", "scratch"})));
}

/// The words before any bracket or value.
Operand operand_headed(std::string_view head, bool has_extents) {
  if (head.find('?') != std::string_view::npos) {
    refuse_input("--init could not tell this type; write one such as f32 in place of the ?");
  }
  const std::vector<std::string_view> words = words_of(head);
  const bool only_words = std::ranges::all_of(
      head, [](char one) { return is_name_character(one) || one == ' ' || one == '\t'; });
  if (!only_words || words.size() != (has_extents ? 3 : 2) || !is_name(words.back())) {
    refuse_input(std::string(operand_form));
  }
  return {.name = std::string(words.back()),
          .role = has_extents ? role_named(words[0]) : Role::scalar,
          .type = element_type(words[words.size() - 2])};
}

/// "[a][b, c]" gives "[a]" and "[b, c]".
std::vector<std::string_view> bracket_groups(std::string_view text) {
  std::vector<std::string_view> groups;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(groups.back().size()))) {
    std::size_t length = 0;
    for (int depth = 0; length < text.size() && (length == 0 || depth > 0); ++length) {
      depth += (text[length] == '[' ? 1 : 0) - (text[length] == ']' ? 1 : 0);
    }
    groups.push_back(text.substr(0, length));
  }
  return groups;
}

Contents parse_contents(std::string_view text, const Scope& scope, const std::string& origin,
                        const std::filesystem::path& folder) {
  const bool quoted =
      text.size() > 1 && (text[0] == '\'' || text[0] == '"') && text.back() == text[0];
  if (const auto file = quoted ? text.substr(1, text.size() - 2) : text;
      ending_of(file) == ".npy") {
    return {.kind = Contents::Kind::npy_file, .file = folder / file};
  }
  const std::string_view called = trimmed(text.substr(0, text.find('(')));
  if (called != text && called.starts_with("rand")) {
    refuse_input(origin + ": for random data write uniform(LOW, HIGH) or normal(MEAN, DEVIATION)");
  }
  if (called != "uniform" && called != "normal") {
    return {Contents::Kind::value, Expression(text, scope, origin)};
  }
  const std::string_view bounds = called == text ? "(0, 1)" : text.substr(called.size());
  return {called == "normal" ? Contents::Kind::normal : Contents::Kind::uniform,
          Expression(bounds, scope, origin)};
}

std::string usual_contents(const Operand& operand) {
  if (operand.role == Role::scalar) return operand.name;
  if (operand.role == Role::out || !operand.is_buffer()) return "";
  return operand.type.is_real() ? "uniform(-1, 1)" : "uniform(0, 100)";
}

u64 checked_bits(const ElementType& type, const Datum& number) {
  const NumberFormat format = type.format;
  u64 bits = 0;
  bool fits = false;
  if (type.is_real()) {
    bits = bits_of_number(format, number.real());
    fits = std::isfinite(number_of_bits(format, bits));
  } else {
    const std::int64_t whole = number.integer();
    bits = static_cast<u64>(whole);
    fits = whole < 0 ? format.is_signed != 0 && ~bits <= low_bits(format.bits - 1)
                     : bits <= low_bits(format.bits - format.is_signed);
  }
  if (!fits) refuse_input(formatted("overflow: {} does not fit {}", number.spelling(), type.name));
  return bits;
}

}  // namespace

ElementType element_type(std::string_view name) {
  const auto* found = std::ranges::find(element_types, name, &ElementType::name);
  if (found != element_types.end()) return *found;
  const std::map<std::string_view, std::string_view> habits{
      {"float", "f32"}, {"float32", "f32"}, {"double", "f64"},   {"float64", "f64"},
      {"half", "f16"},  {"float2", "c32"},  {"int", "i32"},      {"int32", "i32"},
      {"uint", "u32"},  {"long", "i64"},    {"unsigned", "u32"}, {"size_t", "u64"}};
  std::vector<std::string> known;
  known.reserve(element_types.size());
  for (const ElementType& type : element_types) known.emplace_back(type.name);
  refuse_input(formatted("'{}' is not a type{}", excerpt(name),
                         likely_fix(habits.contains(name) ? habits.at(name) : name, known)));
}

ElementType widened(const ElementType& type) {
  if (!type.is_real()) return type;
  return element_type(type.parts == 2 ? "c64" : "f64");
}

std::uint64_t Operand::elements(const Bindings& bindings) const {
  const std::vector<std::uint64_t> factors = shape(bindings);
  return std::accumulate(factors.begin(), factors.end(), std::uint64_t{1}, std::multiplies());
}

std::vector<std::uint64_t> Operand::shape(const Bindings& bindings) const {
  if (ask_shape) return ask_shape(bindings);
  constexpr std::int64_t most_elements = std::int64_t{1} << 48;
  std::vector<std::uint64_t> factors;
  Datum product = std::int64_t{1};
  for (const Expression& extent : extents) {
    const Datum value = extent.evaluate(bindings);
    try {
      for (const Datum& factor : value.is_list() ? value.items() : std::vector{value}) {
        if (factor.integer() < 1)
          refuse_input(formatted("{} must have at least one element", name));
        product = calculate(Arithmetic::multiply, product, factor.integer());
        factors.push_back(factor.integer());
      }
      if (product.integer() > most_elements) refuse_input("no device holds so many elements");
    } catch (const Error& error) {
      extent.refuse(bindings, error.what());
    }
  }
  return factors;
}

std::string Operand::element_of(const Contents& held, const Bindings& bindings) const {
  const Datum value = held.numbers->evaluate(bindings);
  std::string bytes(type.bytes(), '\0');
  try {
    const bool pair = type.parts == 2 && value.is_list() && value.items().size() == 2;
    for (std::size_t part = 0; part < (pair ? 2 : 1); ++part) {
      const u64 bits = checked_bits(type, pair ? value.items()[part] : value);
      std::memcpy(&bytes[part * type.part_bytes()], &bits, type.part_bytes());
    }
  } catch (const Error& error) {
    held.numbers->refuse(bindings, error.what());
  }
  return bytes;
}

std::string evaluate_array(const Expression& formula, const ElementType& type,
                           std::uint64_t elements) {
  std::string bytes(elements * type.bytes(), '\0');
  Bindings index(1);
  for (std::uint64_t i = 0; i < elements * type.parts; ++i) {
    index[0] = static_cast<std::int64_t>(i);
    const Datum number = formula.evaluate(index);
    try {
      const u64 bits = checked_bits(type, number);
      std::memcpy(&bytes[i * type.part_bytes()], &bits, type.part_bytes());
    } catch (const Error& error) {
      formula.refuse(index, error.what());
    }
  }
  return bytes;
}

Operand parse_operand(std::string_view text, const Scope& scope, const std::string& origin,
                      const std::filesystem::path& folder) {
  const std::size_t head_end = std::min(text.size(), text.find_first_of("[="));
  std::size_t equals = head_end;
  for (int depth = 0; equals < text.size() && (depth > 0 || text[equals] != '='); ++equals) {
    depth += (text[equals] == '[' ? 1 : 0) - (text[equals] == ']' ? 1 : 0);
  }
  const auto refuse = [&](std::string_view cause) {
    refuse_input(formatted("{}: in '{}': {}", origin, excerpt(text), cause));
  };
  Operand operand;
  try {
    operand = operand_headed(text.substr(0, head_end), equals > head_end);
  } catch (const Error& error) {
    refuse(error.what());
  }
  operand.origin = origin;
  for (const std::string_view group : bracket_groups(text.substr(head_end, equals - head_end))) {
    if (group[0] != '[' || trimmed(group.substr(1)) == "]") refuse(operand_form);
    operand.extents.emplace_back(group, scope, origin);
  }

  const bool given = equals < text.size();
  const std::string contents(given ? trimmed(text.substr(equals + 1)) : usual_contents(operand));
  const bool scalar = operand.role == Role::scalar;
  if (scalar && !given && std::ranges::count(scope, operand.name, &Variable::name) == 0) {
    refuse(formatted("{0} has no value; put it in [size], or write '{1} {0} = 1'", operand.name,
                     operand.type.name));
  }
  if (given || !contents.empty())
    operand.contents = parse_contents(contents, scope, origin, folder);
  operand.contents.by_default = !given;
  if (scalar && operand.contents.kind != Contents::Kind::value) refuse("a scalar needs one value");
  if (operand.role == Role::scratch && given && operand.contents.kind != Contents::Kind::value) {
    refuse("scratch starts as poison, or at one value such as '= 0'");
  }
  return operand;
}

}  // namespace gpudyno::tune
