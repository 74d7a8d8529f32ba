#include "tune/problem/starter/layout.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

std::vector<std::string> whole_scalars(const Declaration& kernel) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    if (type.pointer || !type.number || type.number->is_real()) continue;
    names.push_back(declared_name(kernel.parameters[i], i));
  }
  return names;
}

bool mentions(std::string_view text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(
      parts, [&](const char* part) { return text.find(part) != std::string::npos; });
}

bool runs_along_y(std::string_view code) {
  return mentions(code, {"threadIdx.y", "blockIdx.y", "get_global_id(1)", "get_local_id(1)",
                         "get_group_id(1)"});
}

bool runs_along_z(std::string_view code) {
  return mentions(code, {"blockIdx.z", "get_global_id(2)", "get_group_id(2)"});
}

/// Whether `size` bounds an index that is taken from one axis of the launch, as in
/// "row = blockIdx.y ...; row < size".
bool bounds(const std::string& body, const std::string& size,
            bool (*runs_along)(std::string_view)) {
  // By each index's first assignment: a transposition gives it another meaning later on.
  std::map<std::string_view, bool> along;
  const auto words = words_of(body);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string_view rest = text_after(body, words[i], 512);
    if (rest.starts_with('='))
      along.emplace(words[i], runs_along(rest.substr(0, rest.find_first_of(",;"))));
    const bool compared = rest.starts_with('<') || rest.starts_with(">=");
    if (compared && words[i + 1] == size && along.contains(words[i])) return along[words[i]];
  }
  return false;
}

/// Takes a kernel with the sizes m, n and k, two inputs and one output for C = A × B.
void fit_to_gemm(GuessedLayout& layout, const Declaration& kernel) {
  const std::vector<std::string>& sizes = layout.sizes;
  const auto size_named = [&](const char* letter) {
    const auto found = std::ranges::find(sizes, letter, lower_case);
    return found == sizes.end() ? "" : *found;
  };
  const std::string m = size_named("m");
  const std::string n = size_named("n");
  const std::string k = size_named("k");
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    if (!type.pointer || type.local) continue;
    const bool input =
        type.read_only || direction_of(kernel.body, declared_name(kernel.parameters[i], i)) == "in";
    (input ? inputs : outputs).push_back(i);
  }
  if (m.empty() || n.empty() || k.empty() || inputs.size() != 2 || outputs.size() != 1) return;
  layout.across = n;
  layout.down = m;
  layout.depth = k;
  layout.extents.assign(kernel.parameters.size(), m + " * " + n);
  layout.extents[inputs[0]] = m + " * " + k;
  layout.extents[inputs[1]] = k + " * " + n;
}

}  // namespace

GuessedLayout guess_layout(const Declaration& kernel) {
  std::vector<std::string> sizes = whole_scalars(kernel);
  if (sizes.empty()) sizes.emplace_back("n");
  GuessedLayout layout{
      .sizes = sizes,
      .across = sizes.front(),
      .planar = runs_along_y(kernel.body),
      .square = mentions(kernel.body, {"threadIdx.y", "get_local_id(1)", "get_global_id(1)"})};
  if (sizes.size() > 1 || layout.planar) layout.down = sizes[sizes.size() > 1 ? 1 : 0];
  if (layout.planar && runs_along_z(kernel.body))
    layout.layers = sizes[std::min<std::size_t>(2, sizes.size() - 1)];
  layout.extents.assign(kernel.parameters.size(), layout.elements());
  if (layout.layers.empty()) fit_to_gemm(layout, kernel);
  for (std::string* size : {&layout.across, &layout.down}) {
    if (!layout.layers.empty() && bounds(kernel.body, *size, runs_along_z))
      std::swap(*size, layout.layers);
  }
  if (bounds(kernel.body, layout.across, runs_along_y)) std::swap(layout.across, layout.down);
  return layout;
}

std::string_view direction_of(std::string_view body, std::string_view name) {
  bool read = false;
  bool written = false;
  for (const std::string_view word : words_of(body)) {
    if (word != name) continue;
    const std::string_view before = trimmed(body.substr(0, word.data() - body.data()));
    if (before.ends_with('.')) continue;
    std::string_view rest = text_after(body, word, 512);
    if (!rest.starts_with('[') || before.ends_with('&')) return "inout";
    for (int depth = 0; !rest.empty() && (depth > 0 || rest[0] == '['); rest.remove_prefix(1)) {
      depth += (rest[0] == '[' ? 1 : 0) - (rest[0] == ']' ? 1 : 0);
    }
    while (!rest.empty() && (rest[0] == '.' || is_name_character(rest[0]))) rest.remove_prefix(1);
    rest = trimmed(rest);
    const bool assigned = rest.starts_with('=') && !rest.starts_with("==");
    const bool updated = rest.size() > 1 &&
                         std::string_view("+-*/|&^").find(rest[0]) != std::string::npos &&
                         (rest[1] == '=' || rest.starts_with("++") || rest.starts_with("--"));
    written = written || assigned || updated;
    read = read || !assigned;
  }
  if (!written) return "in";
  return read ? "inout" : "out";
}

}  // namespace gpudyno::tune
