#include "tune/problem/located_json.hpp"

#include <algorithm>
#include <map>

#include "result/codec.hpp"
#include "tune/problem/expression/datum.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

const Json& json_at(const void* value) { return *static_cast<const Json*>(value); }

/// The line of each value, in the order in which they start: after '[' or ',' in a list, after ':'
/// in an object. The library keeps no positions.
std::vector<int> lines_of_values(const std::string& text, const std::string& path) {
  constexpr std::size_t deepest_json = 64;
  constexpr std::size_t most_values = 20'000;
  std::vector<int> lines;
  std::string open;
  int line = 1;
  bool value_next = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char sign = text[at];
    if (sign == '\n') ++line;
    if (trimmed({&sign, 1}).empty()) continue;
    if (value_next && sign != ']') lines.push_back(line);
    if (sign == '[' || sign == '{') open += sign;
    if ((sign == ']' || sign == '}') && !open.empty()) open.pop_back();
    value_next = sign == ':' || sign == '[' || (sign == ',' && open.ends_with('['));
    if (open.size() > deepest_json || lines.size() > most_values) {
      refuse_input(
          formatted("{}:{}: a T1 problem is nested at most {} deep and has at most {} values", path,
                    line, deepest_json, most_values));
    }
    if (sign != '"') continue;
    for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
  }
  return lines;
}

}  // namespace

struct Located::LocatedDocument {
  std::string path;
  Json root;
  std::map<const void*, int> lines;

  void locate(const Json& value, const std::vector<int>& in_order) {
    const int line = in_order.at(lines.size());
    lines[&value] = line;
    if (!value.is_structured()) return;
    for (const Json& child : value) locate(child, in_order);
  }
};

Located Located::parse(const std::string& text, const std::string& path) {
  const auto document = std::make_shared<LocatedDocument>(LocatedDocument{path});
  const std::vector<int> lines = lines_of_values(text, path);
  try {
    document->root = Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte);
    const std::string_view cause = error.what();
    refuse_input(formatted("{}:{}: this is not JSON: {}", path,
                           1 + std::ranges::count(before, '\n'),
                           excerpt(cause.substr(cause.find(": ") + 2))));
  } catch (const Json::exception& error) {
    refuse_input(formatted("{}: this is not JSON: {}", path, error.what()));
  }
  document->locate(document->root, lines);
  return {document, &document->root};
}

std::optional<Located> Located::find(const std::string& key) const {
  const Json& object = json_at(value_);
  if (!object.is_object()) refuse(formatted("an object with '{}' is needed here", key));
  if (!object.contains(key) || object[key].is_null()) return std::nullopt;
  return Located(document_, &object[key]);
}

Located Located::at(const std::string& key) const {
  if (const std::optional<Located> found = find(key)) return *found;
  for (const auto& [other, value] : json_at(value_).items()) {
    const std::string fix = likely_fix(other, {key});
    if (other == key || !fix.ends_with('?')) continue;
    Located(document_, &value)
        .refuse(formatted("there is no key '{}' here{}", excerpt(other), fix));
  }
  refuse(formatted("'{}' is missing from this object; a T1 problem needs it", key));
}

std::vector<Located> Located::items() const {
  if (!json_at(value_).is_array()) return {*this};
  std::vector<Located> all;
  for (const Json& item : json_at(value_)) all.push_back({document_, &item});
  return all;
}

std::vector<Located> Located::items_at(const std::string& key) const {
  const std::optional<Located> found = find(key);
  return found ? found->items() : std::vector<Located>();
}

std::string Located::text() const {
  const Json& value = json_at(value_);
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  return value.is_string() ? value.get<std::string>() : dump(value);
}

std::string Located::text_at(const std::string& key, const std::string& otherwise) const {
  const std::optional<Located> found = find(key);
  return found ? found->text() : otherwise;
}

std::string Located::origin() const {
  return formatted("{}:{}", document_->path, document_->lines.at(value_));
}

void Located::refuse(const std::string& cause) const { refuse_input(origin() + ": " + cause); }

}  // namespace gpudyno::tune
