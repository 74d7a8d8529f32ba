#include "tune/problem/starter/arrays.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/starter/host_code.hpp"

namespace gpudyno::tune {
namespace {

/// The innermost call whose arguments `before` ends in, casts and macros aside.
struct EnclosingCall {
  std::string_view name;
  std::size_t position = 0;
};

EnclosingCall enclosing_call(std::string_view before) {
  EnclosingCall call;
  int depth = 0;
  before.remove_prefix(before.find_last_of(";{") + 1);
  for (std::size_t at = before.size(); at-- > 0;) {
    depth += (before[at] == ')' ? 1 : 0) - (before[at] == '(' ? 1 : 0);
    if (depth == 0 && before[at] == ',') ++call.position;
    if (depth >= 0) continue;
    depth = 0;
    std::string_view head = trimmed(before.substr(0, at));
    if (head.ends_with('>')) head = head.substr(0, head.rfind('<'));
    call.name = head.empty() || !is_name_character(head.back()) ? "" : words_of(head).back();
    const bool macro = std::ranges::none_of(call.name, [](char one) { return one >= 'a'; });
    if (!macro && !call.name.ends_with("_cast")) return call;
    call = {};
  }
  return {};
}

void merge(ArrayUse& use, const ArrayUse& more) {
  use.read = use.read || more.read;
  use.read_first = use.read_first || more.read_first;
  use.written = use.written || more.written;
  use.atomic = use.atomic || more.atomic;
  use.escapes = use.escapes || more.escapes;
  use.indices += more.indices;
}

ArrayUse use_in_call(const EnclosingCall& call, const std::vector<Declaration>& functions,
                     int depth) {
  const std::string name = lower_case(call.name);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (name == "if" || name == "assert") return {};
  if (has("atomic")) return {.read = true, .written = true, .atomic = true};
  const auto known = std::ranges::find(functions, call.name, &Declaration::name);
  if (known != functions.end() && call.position < known->parameters.size()) {
    const std::string& parameter = known->parameters[call.position];
    ArrayUse inner =
        use_of(known->body, declared_name(parameter, call.position), functions, depth + 1);
    if (parameter_type(parameter).read_only) return {.read = true, .indices = inner.indices};
    if (inner.read || inner.written) return inner;
  }
  if (has("store") || name.starts_with("__st")) return {.written = true};
  if (has("load") || name.starts_with("__ld") || (has("memcpy") && call.position > 0))
    return {.read = true};
  return {.escapes = true};
}

/// Takes subscripts, members, an offset and closing brackets off the front of what follows a name.
/// Returns whether that reaches an element.
bool skip_access(std::string_view& rest, std::string& indices) {
  bool element = false;
  if (rest.starts_with('+')) {
    const std::string_view offset = expression_at(rest.substr(1));
    (indices += offset) += ';';
    rest = trimmed(rest.substr(offset.size() + 1));
  }
  while (rest.starts_with('[') || rest.starts_with(')') || rest.starts_with('.')) {
    std::size_t length = 1;
    if (rest[0] == '[') {
      length = std::min(rest.size(), closing_of(rest, 0) + 1);
      (indices += rest.substr(1, length - std::min<std::size_t>(length, 2))) += ';';
      element = true;
    }
    while (rest[0] == '.' && length < rest.size() && is_name_character(rest[length])) ++length;
    rest = trimmed(rest.substr(length));
  }
  return element;
}

/// The pointer that a statement which has come this far declares, or nothing.
std::string_view declared_pointer(std::string_view statement) {
  const std::size_t equals = statement.find('=');
  const std::string_view head = statement.substr(0, equals);
  const auto words = words_of(head);
  const bool declares = equals != std::string_view::npos && words.size() > 1 &&
                        head.find_first_of("[(") == std::string_view::npos &&
                        (head.find('*') != std::string_view::npos || has_word(head, "auto"));
  return declares ? words.back() : "";
}

ArrayUse use_at(std::string_view body, std::string_view word,
                const std::vector<Declaration>& functions, int depth) {
  ArrayUse use;
  const std::string_view before = trimmed(body.substr(0, word.data() - body.data()));
  std::string_view rest = text_after(body, word, 1024);
  const bool starred = before.ends_with('*') && !rest.starts_with('[');
  const std::string_view statement = before.substr(before.find_last_of(";{}") + 1);
  if (rest.starts_with("+=") && !starred)
    return {.indices = std::string(expression_at(rest.substr(2))) + ';'};
  // It is declared or tested here, or is a member of that name.
  const bool declared = rest.starts_with('=') && (!starred || words_of(statement).size() == 1 ||
                                                  has_word(statement, "const"));
  if (declared || before.ends_with('.') || rest.starts_with("!=") || rest.starts_with("__restrict"))
    return use;
  const bool addressed = before.ends_with('&') && !before.ends_with("&&");
  const bool element = (skip_access(rest, use.indices) && !addressed) || starred;
  const bool assigned = rest.starts_with('=') && !rest.starts_with("==");
  const bool updated = rest.size() > 1 &&
                       std::string_view("+-*/|&^").find(rest[0]) != std::string::npos &&
                       (rest[1] == '=' || rest.starts_with("++") || rest.starts_with("--"));
  const EnclosingCall call = enclosing_call(before);
  const std::string_view alias = declared_pointer(statement);
  if (assigned || updated || element) {
    merge(use, {.read = !assigned, .written = assigned || updated});
  } else if (!call.name.empty()) {
    merge(use, use_in_call(call, functions, depth));
  } else if (!alias.empty() && alias != word) {
    const ArrayUse through =
        use_of(body.substr(rest.data() - body.data()), alias, functions, depth + 1);
    merge(use, has_word(statement.substr(0, statement.find('*')), "const")
                   ? ArrayUse{.read = true, .indices = through.indices}
                   : through);
  } else {
    use.read = true;
  }
  use.read_first = use.read && (use.read_first || !use.written || updated);
  return use;
}

}  // namespace

ArrayUse use_of(std::string_view body, std::string_view name,
                const std::vector<Declaration>& functions, int depth) {
  constexpr int deepest = 3;
  constexpr std::size_t most_uses = 64;
  if (depth > deepest) return {.escapes = true};
  ArrayUse use;
  std::size_t uses = 0;
  std::size_t written_by = std::string_view::npos;
  for (const std::string_view word : words_of(body)) {
    if (word != name || ++uses > (most_uses >> depth)) continue;
    ArrayUse here = use_at(body, word, functions, depth);
    const std::size_t at = word.data() - body.data();
    if (at > written_by) here.read_first = false;
    // The write of a pointer that is declared here may come after any later read.
    const std::string_view before = body.substr(0, at);
    const bool declares = !declared_pointer(before.substr(before.find_last_of(";{}") + 1)).empty();
    if (here.written && !declares) written_by = std::min(written_by, body.find(';', at));
    merge(use, here);
  }
  std::set<std::string, std::less<>> explained;
  for (int round = 0; depth == 0 && round < 2; ++round) {
    const std::string indices = use.indices;
    for (const std::string_view word : words_of(indices)) {
      if (!is_member(indices, word) && is_name(word) && explained.emplace(word).second)
        use.indices += definition_of(body, word).value_or("") + ';';
    }
  }
  return use;
}

std::vector<std::string> strides_in(const ArrayUse& use, const std::vector<std::string>& sizes) {
  std::vector<std::string> strides;
  const std::string_view text = use.indices;
  for (const std::string_view word : words_of(text)) {
    const bool factor = text_after(text, word, 8).starts_with('*') ||
                        trimmed(text.substr(0, word.data() - text.data())).ends_with('*');
    if (factor && std::ranges::count(sizes, word) > 0 && std::ranges::count(strides, word) == 0)
      strides.emplace_back(word);
  }
  return strides;
}

std::vector<std::string> bounds_in(const ArrayUse& use, std::string_view body,
                                   const std::vector<std::string>& sizes) {
  std::vector<std::string> bounds;
  const auto words = words_of(body);
  auto variables = words_of(use.indices);
  std::erase_if(variables, [&](std::string_view word) { return is_member(use.indices, word); });
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string between = without_blanks({words[i].end(), words[i + 1].begin()});
    if ((between != "<" && between != ">=") || std::ranges::count(variables, words[i]) == 0)
      continue;
    // Of a bound such as rows * columns, every factor counts.
    for (std::size_t next = i + 1;
         next < words.size() && std::ranges::count(sizes, words[next]) > 0; ++next) {
      if (std::ranges::count(bounds, words[next]) == 0) bounds.emplace_back(words[next]);
      if (!text_after(body, words[next], 8).starts_with('*')) break;
    }
  }
  return bounds;
}

}  // namespace gpudyno::tune
