#include "tune/problem/starter/macros.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

/// The names that the code gives a meaning: macros, types, variables and enumerators.
std::set<std::string_view> defined_names(std::string_view code) {
  std::set<std::string_view> names;
  std::string_view before;
  for (const std::string_view word : words_of(code)) {
    const std::string_view rest = text_after(code, word, 4096);
    const bool assigned = rest.starts_with('=') && !rest.starts_with("==");
    if (assigned || rest.starts_with('(') || before == "define" || before == "typename" ||
        before == "struct" || parameter_type(before).number) {
      names.insert(word);
    }
    if (word == "enum") {
      for (const auto name : words_of(rest.substr(0, rest.find_first_of("};")))) names.insert(name);
    }
    before = word;
  }
  return names;
}

}  // namespace

Settings numeric_macros(const std::string& code, bool overridable) {
  Settings macros;
  std::string guarded;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) {
    const auto words = words_of(line);
    if (words.size() == 3 && words[0] == "define" && (words[1] == guarded) == overridable &&
        !is_name(words[2]) && trimmed(line).ends_with(formatted(" {}", words[2])) &&
        words[2].find_first_not_of("0123456789") == std::string::npos) {
      macros.emplace_back(words[1], words[2]);
    }
    if (!words.empty()) guarded = words.size() == 2 && words[0] == "ifndef" ? words[1] : "";
  }
  return macros;
}

void add_undefined_macros(Settings& macros, const std::string& code, const Declaration& kernel) {
  const std::set<std::string_view> defined = defined_names(code);
  for (const std::string_view word : words_of(kernel.body)) {
    if (word.size() < 3 || !is_name(word) || word[0] == '_' ||
        std::ranges::any_of(word, [](char one) { return one >= 'a'; })) {
      continue;
    }
    const bool of_library =
        std::ranges::any_of(std::array{"CL", "CUDA", "FLT_", "DBL_", "INT_", "UINT_", "M_", "NULL",
                                       "NAN", "INF", "MAXFLOAT", "HUGE_VAL"},
                            [&](const char* start) { return word.starts_with(start); });
    if (!defined.contains(word) && !of_library &&
        std::ranges::count(macros, word, &Settings::value_type::first) == 0) {
      macros.emplace_back(word, "1");
    }
  }
}

std::vector<std::string> block_macros(Settings& macros, bool square) {
  const std::string threads = square ? "16" : "256";
  std::vector<std::string_view> signs{"block", "threads", "group", "local"};
  if (square) signs.insert(signs.end(), {"tile", "side"});
  std::vector<std::string> sides;
  for (auto& [name, usual] : macros) {
    const std::string word = lower_case(name);
    const auto has = [&](std::string_view part) { return word.find(part) != std::string::npos; };
    if (std::ranges::none_of(signs, has) || has("per_thread")) continue;
    // A second one is the block's height only as the twin of the first: BLOCK_X and BLOCK_Y.
    const bool twin = square && sides.size() == 1 && word.ends_with('y') &&
                      lower_case(sides[0]) == word.substr(0, word.size() - 1) + 'x';
    if (!sides.empty() && !twin) continue;
    if (usual == "1") usual = threads;
    sides.push_back(name);
  }
  if (sides.empty()) sides.push_back(macros.emplace(macros.begin(), "BLOCK", threads)->first);
  if (square && sides.size() == 1) sides.push_back(sides.front());
  return sides;
}

}  // namespace gpudyno::tune
