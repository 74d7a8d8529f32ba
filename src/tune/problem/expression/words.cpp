#include "tune/problem/expression/words.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "core/format.hpp"

namespace gpudyno::tune {
namespace {

/// Levenshtein's distance, blind to case.
std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      const std::size_t edits = std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = row[j + 1];
      row[j + 1] = edits;
    }
  }
  return row.back();
}

}  // namespace

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

bool is_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_name_character) &&
         std::isdigit(static_cast<unsigned char>(text.front())) == 0;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* start = std::find_if(at, text.end(), is_name_character);
    at = std::find_if_not(start, text.end(), is_name_character);
    if (start != at) words.emplace_back(start, at);
  }
  return words;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view text_after(std::string_view text, std::string_view word, std::size_t most) {
  return trimmed(text.substr(word.data() - text.data() + word.size(), most));
}

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) == "<<") {
      ++at;
      continue;
    }
    if (std::string_view("([<").find(text[at]) != std::string_view::npos) ++depth;
    if (std::string_view(")]>").find(text[at]) != std::string_view::npos && depth > 0) --depth;
    if (text[at] != ',' || depth != 0) continue;
    parts.push_back(trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  if (!trimmed(text.substr(start)).empty()) parts.push_back(trimmed(text.substr(start)));
  return parts;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 100;
  return std::string(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

std::string likely_fix(std::string_view unknown, const std::vector<std::string>& known) {
  const std::string word = excerpt(unknown);
  const std::string* nearest = nullptr;
  std::size_t fewest = (word.size() + 2) / 3 + (word.size() > 1 ? 1 : 0);
  for (const std::string& candidate : known) {
    const std::size_t edits = edits_between(word, excerpt(candidate));
    if (edits >= fewest) continue;
    fewest = edits;
    nearest = &candidate;
  }
  if (nearest != nullptr) return formatted("; did you mean '{}'?", *nearest);
  return known.empty() || known.size() > 30 ? "" : "; the choices are " + joined(known, ", ");
}

}  // namespace gpudyno::tune
