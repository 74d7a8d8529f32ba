#include "tune/problem/starter/host_code.hpp"

#include <algorithm>
#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

int nesting_of(char one) {
  return (one == '(' || one == '[' || one == '{' ? 1 : 0) -
         (one == ')' || one == ']' || one == '}' ? 1 : 0);
}

std::string_view name_at(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

/// A problem file's name for a function that hosts usually define for themselves.
std::string function_for(std::string_view name) {
  const std::string word = lower_case(name);
  const auto has = [&](const char* part) { return word.find(part) != std::string::npos; };
  if (word == "cdiv" || (has("div") && (has("ceil") || has("up")))) return "ceil_div";
  if (word == "ceil" || word == "ceilf") return "ceil";
  return word == "min" || word == "max" ? word : "";
}

/// Takes these whole words and signs off the front, whatever blanks lie between them.
bool skip_text(std::string_view& rest, std::string_view wanted) {
  std::size_t at = 0;
  for (const char one : wanted) {
    at = rest.find_first_not_of(" \t\r\n", at);
    if (at == std::string_view::npos || rest[at] != one) return false;
    ++at;
  }
  if (at == 0 || (at < rest.size() && (is_name_character(rest[at]) || rest[at] == '.')))
    return false;
  rest.remove_prefix(at);
  return true;
}

/// Takes a cast off the front, if there is one.
bool skip_cast(std::string_view& rest) {
  std::size_t length = 0;
  if (rest.starts_with("static_cast")) length = rest.find('>') + 1;
  if (rest.starts_with("std::")) length = 5;
  if (rest.starts_with('(')) {
    const std::string_view inside = rest.substr(1, closing_of(rest, 0) - 1);
    const bool is_type = !inside.empty() &&
                         std::ranges::all_of(words_of(inside),
                                             [](std::string_view word) {
                                               return parameter_type(word).number.has_value();
                                             }) &&
                         !words_of(inside).empty();
    if (is_type) length = inside.size() + 2;
  }
  rest.remove_prefix(std::min(length, rest.size()));
  return length > 0;
}

/// Takes a number off the front, and drops its suffix.
std::string take_number(std::string_view& rest) {
  std::size_t length = 0;
  while (length < rest.size() && (is_name_character(rest[length]) || rest[length] == '.' ||
                                  (rest[length] == '-' && rest[length - 1] == 'e'))) {
    ++length;
  }
  const std::string_view number = rest.substr(0, length);
  rest.remove_prefix(length);
  return std::string(number.substr(0, number.find_last_not_of("uUlLfF") + 1));
}

std::string take_operator(std::string_view& rest, bool real) {
  for (const auto& [theirs, ours] : {std::pair("&&", " and "),
                                     {"||", " or "},
                                     {"!=", " != "},
                                     {"==", " == "},
                                     {"<=", " <= "},
                                     {">=", " >= "},
                                     {"<<", " << "},
                                     {">>", " >> "}}) {
    if (!rest.starts_with(theirs)) continue;
    rest.remove_prefix(2);
    return ours;
  }
  const char one = rest[0];
  rest.remove_prefix(1);
  if (one == '/' && !real) return " // ";
  if (one == '!') return "not ";
  if (one == ',') return ", ";
  return one == '(' || one == ')' ? std::string(1, one) : formatted(" {} ", one);
}

/// Formatters split a launch's brackets, as in `k << <grid, block >> > ()`.
std::string with_launch_brackets_joined(std::string_view statement) {
  std::string joined;
  for (const char one : statement) {
    const std::size_t last = joined.find_last_not_of(" \t\r\n");
    if ((one == '<' || one == '>') && last != std::string::npos && joined[last] == one)
      joined.resize(last + 1);
    joined += one;
  }
  return joined;
}

}  // namespace

std::size_t closing_of(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    depth += nesting_of(text[at]);
    if (depth == 0) return at;
  }
  return text.size();
}

std::string_view expression_at(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += nesting_of(text[at]);
    if (depth < 0 || (depth == 0 && (text[at] == ',' || text[at] == ';')))
      return text.substr(0, at);
  }
  return text;
}

std::vector<std::string> arguments_in(std::string_view text) {
  std::vector<std::string> parts;
  while (!trimmed(text).empty()) {
    const std::string_view part = expression_at(text);
    parts.emplace_back(trimmed(part));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

bool has_word(std::string_view text, std::string_view word) {
  return std::ranges::count(words_of(text), word) > 0;
}

bool is_member(std::string_view text, std::string_view word) {
  return text.substr(0, word.data() - text.data()).ends_with('.');
}

std::string without_blanks(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept,
                [](char one) { return one == ' ' || one == '\t' || one == '\n' || one == '\r'; });
  return kept;
}

std::vector<Declaration> defined_functions(std::string_view code) {
  std::vector<Declaration> functions;
  std::size_t resume = 0;
  bool kernel = false;
  for (const std::string_view word : words_of(code)) {
    const std::size_t end = word.data() + word.size() - code.data();
    if (end < resume) continue;
    kernel = kernel || word == "__global__" || word == "__kernel";
    if (!text_after(code, word, 16).starts_with('(') || word.starts_with("__")) continue;
    const std::size_t open = code.find('(', end);
    const std::size_t close = open + closing_of(code.substr(open, 4096), 0);
    const std::size_t brace = code.find_first_not_of(" \t\r\n", close + 1);
    const bool wanted = !std::exchange(kernel, false);
    if (brace == std::string_view::npos || code[brace] != '{') continue;
    resume = closing_of(code, brace);
    if (!wanted) continue;
    const auto parameters = split_at_commas(code.substr(open + 1, close - open - 1));
    functions.push_back({std::string(word),
                         {},
                         {parameters.begin(), parameters.end()},
                         std::string(code.substr(brace + 1, resume - brace - 1))});
  }
  return functions;
}

std::optional<std::string> definition_of(std::string_view code, std::string_view name) {
  std::optional<std::string> found;
  std::string_view before;
  for (const std::string_view word : words_of(code)) {
    const std::string_view previous = std::exchange(before, word);
    if (word != name) continue;
    const std::string_view tail = code.substr(word.data() + word.size() - code.data(), 1024);
    const std::string_view rest = trimmed(tail);
    if (previous == "define" && !tail.starts_with('(')) {
      found = trimmed(tail.substr(0, tail.find('\n')));
    } else if (rest.starts_with('=') && !rest.starts_with("==") && !is_member(code, word)) {
      found = trimmed(expression_at(rest.substr(1)));
    } else if ((rest.starts_with('(') || rest.starts_with('{')) && previous != "define") {
      // A dim3 may be the second that its statement declares.
      const std::string_view head = code.substr(0, word.data() - code.data());
      if (!has_word(head.substr(head.find_last_of(";{") + 1), "dim3")) continue;
      found = formatted("dim3({})", rest.substr(1, closing_of(rest, 0) - 1));
    }
  }
  return found;
}

std::optional<LaunchSite> find_launch(std::string_view code, const std::string& kernel) {
  for (const Declaration& function : defined_functions(code)) {
    const std::string_view body = function.body;
    for (const std::string_view word : words_of(body)) {
      if (word != kernel) continue;
      const std::string_view after = text_after(body, word, 4096);
      const std::string statement = with_launch_brackets_joined(after.substr(0, after.find(';')));
      const std::string_view rest = statement;
      const std::size_t open = rest.find("<<<");
      const std::size_t close = rest.find(">>>", open);
      const std::size_t call = rest.find('(', close);
      if (call == std::string_view::npos) continue;
      LaunchSite site{
          .configuration = arguments_in(rest.substr(open + 3, close - open - 3)),
          .arguments = arguments_in(rest.substr(call + 1, closing_of(rest, call) - call - 1)),
          .before = std::string(body.substr(0, word.data() - body.data()))};
      const std::string_view head = trimmed(rest.substr(0, open));
      if (head.size() > 2) site.template_arguments = arguments_in(head.substr(1, head.size() - 2));
      if (site.configuration.size() >= 2) return site;
    }
  }
  return std::nullopt;
}

void Translator::alias(std::string_view host, const std::string& meaning) {
  aliases_.emplace(without_blanks(host), meaning);
}

std::optional<std::string> Translator::definition(std::string_view name) const {
  if (auto own = definition_of(local_, name)) return own;
  return definition_of(code_, name);
}

std::vector<std::string> Translator::dimensions(std::string_view text) const {
  std::string call(trimmed(text));
  if (is_name(call) && !aliases_.contains(call)) {
    std::vector<std::string> members;
    for (const char axis : {'x', 'y', 'z'}) {
      const std::size_t at = local_.rfind(formatted("{}.{} =", call, axis));
      if (at != std::string::npos)
        members.emplace_back(
            trimmed(expression_at(std::string_view(local_).substr(at + call.size() + 4))));
    }
    if (!members.empty()) return members;
    const std::string defined = definition(call).value_or("");
    if (defined.starts_with("dim3") || defined.starts_with('{')) call = defined;
  }
  if (!call.starts_with("dim3") && !call.starts_with('{')) return {call};
  const std::size_t open = std::min(call.size() - 1, call.find_first_of("({"));
  return arguments_in(std::string_view(call).substr(open + 1, closing_of(call, open) - open - 1));
}

std::optional<std::string> Translator::translate_name(std::string_view& rest, int depth) const {
  const std::string_view name = name_at(rest);
  rest.remove_prefix(name.size());
  if (name == "sizeof" && rest.starts_with('(')) {
    const std::string type(rest.substr(1, closing_of(rest, 0) - 1));
    rest.remove_prefix(std::min(rest.size(), type.size() + 2));
    const ParameterType known = parameter_type(Typedefs(code_, true).resolved({type})[0]);
    // Too much shared memory does no harm.
    return std::to_string(known.number ? known.number->bytes() * known.lanes : 4);
  }
  if (name == "and" || name == "or") return formatted(" {} ", name);
  if (name == "true" || name == "false") return name == "true" ? "1" : "0";
  if (name == "warpSize") return "32";
  if (rest.starts_with('(')) {
    if (parameter_type(name).number) return "";
    return function_for(name).empty() ? std::nullopt : std::optional(function_for(name));
  }
  std::optional<std::string> meaning;
  if (rest.size() > 1 && rest[0] == '.') {
    const std::vector<std::string> all = dimensions(name);
    const std::size_t axis = rest[1] - 'x';
    rest.remove_prefix(2);
    meaning = axis < all.size() ? all[axis] : "1";
  } else {
    meaning = definition(name);
  }
  if (meaning) meaning = translate(*meaning, depth + 1);
  const bool simple = !meaning || std::ranges::all_of(*meaning, is_name_character) ||
                      (meaning->ends_with(')') &&
                       closing_of(*meaning, name_at(*meaning).size()) + 1 == meaning->size());
  return simple ? meaning : "(" + *meaning + ")";
}

std::optional<std::string> Translator::translate(std::string_view text, int depth) const {
  constexpr int deepest = 8;
  if (depth > deepest || text.size() > 512) return std::nullopt;
  const bool real = has_word(text, "ceil") || has_word(text, "ceilf");
  std::string result;
  for (std::string_view rest = trimmed(text); !rest.empty(); rest = trimmed(rest)) {
    // From the last, since a product comes after its first factor.
    const auto known =
        std::ranges::find_if(aliases_.rbegin(), aliases_.rend(),
                             [&](const auto& one) { return skip_text(rest, one.first); });
    if (known != aliases_.rend()) {
      result += known->second;
    } else if (skip_cast(rest)) {
      continue;
    } else if (rest[0] >= '0' && rest[0] <= '9') {
      result += take_number(rest);
    } else if (!is_name_character(rest[0])) {
      result += take_operator(rest, real);
    } else if (const auto meaning = translate_name(rest, depth); meaning && result.size() < 512) {
      result += *meaning;
    } else {
      return std::nullopt;
    }
  }
  const bool bracketed = result.starts_with('(') && closing_of(result, 0) + 1 == result.size();
  return bracketed ? result.substr(1, result.size() - 2) : result;
}

std::optional<std::string> Translator::number(std::string_view text) const {
  const std::optional<std::string> translated = translate(text);
  if (!translated) return std::nullopt;
  try {
    const Datum value = Expression(*translated, {}, "").evaluate({});
    return value.is_number() ? std::optional(value.spelling()) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace gpudyno::tune
