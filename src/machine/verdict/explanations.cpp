#include "machine/verdict/explanations.hpp"

#include <algorithm>
#include <sstream>

#include "embedded/findings_md.hpp"

namespace gpudyno {
namespace {

/// An entry has no marks but list items, bold labels and code.
std::string without_markdown(std::string line) {
  line.erase(0, line.find_first_not_of(' '));
  if (line.starts_with("- ")) line.erase(0, 2);
  std::erase(line, '*');
  std::ranges::replace(line, '`', '\'');
  return line;
}

std::map<std::string, std::vector<std::string>> read_explanations() {
  constexpr std::string_view heading = "### `";
  std::map<std::string, std::vector<std::string>> entries;
  std::vector<std::string>* entry = nullptr;
  bool in_paragraph = false;
  std::istringstream lines{std::string(embedded::findings_md())};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(heading)) {
      entry = &entries[line.substr(heading.size(), line.rfind('`') - heading.size())];
    } else if (line.starts_with('#')) {
      entry = nullptr;
    } else if (entry != nullptr && in_paragraph && !line.empty() && !line.starts_with("- ")) {
      entry->back() += " " + without_markdown(line);
    } else if (entry != nullptr && !line.empty()) {
      entry->push_back(without_markdown(line));
    }
    in_paragraph = !line.empty() && !line.starts_with('#');
  }
  return entries;
}

}  // namespace

const std::map<std::string, std::vector<std::string>>& explanations() {
  static const auto entries = read_explanations();
  return entries;
}

}  // namespace gpudyno
