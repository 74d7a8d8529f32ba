#include "tune/problem/starter/layout.hpp"

#include <algorithm>
#include <map>

#include "core/format.hpp"
#include "core/text.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/starter/host_code.hpp"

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

/// "M", "m" or "M_GLOBAL" for the letter m.
std::string size_named(const std::vector<std::string>& sizes, const std::string& letter) {
  const auto found = std::ranges::find_if(sizes, [&](const std::string& one) {
    return lower_case(one) == letter || lower_case(one).starts_with(letter + "_");
  });
  return found == sizes.end() ? "" : *found;
}

/// Whether a matrix of `rows` lies column by column. `role` is a, b or c.
bool is_by_columns(const Declaration& kernel, const ArrayUse& use,
                   const std::vector<std::string>& sizes, const std::string& rows,
                   const std::string& columns, char role) {
  const std::vector<std::string> strides = strides_in(use, sizes);
  if (std::ranges::count(strides, columns) > 0) return false;
  if (std::ranges::count(strides, rows) > 0) return true;
  const std::string_view body = kernel.body;
  if (role == 'c') return has_word(body, "mem_col_major");
  const std::string_view fragment =
      body.substr(std::min(body.size(), body.find(formatted("matrix_{}", role))));
  return has_word(fragment.substr(0, fragment.find('>')), "col_major");
}

/// Takes a kernel with the sizes m, n and k, two inputs and one output for C = A × B.
void fit_to_gemm(GuessedLayout& layout, const Declaration& kernel) {
  GuessedGemm gemm{size_named(layout.sizes, "m"), size_named(layout.sizes, "n"),
                   size_named(layout.sizes, "k")};
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    if (!type.pointer || type.local) continue;
    const std::string name = lower_case(declared_name(kernel.parameters[i], i));
    if (layout.uses[i].escapes && (name == "a" || name == "b"))
      layout.uses[i] = {.read = true, .indices = layout.uses[i].indices};
    (layout.uses[i].direction() == "in" ? inputs : outputs).push_back(i);
  }
  if (gemm.m.empty() || gemm.n.empty() || gemm.k.empty() || inputs.size() != 2 ||
      outputs.size() != 1)
    return;
  gemm.matrices = {inputs[0], inputs[1], outputs[0]};
  const std::array<std::pair<std::string, std::string>, 3> shapes{
      {{gemm.m, gemm.k}, {gemm.k, gemm.n}, {gemm.m, gemm.n}}};
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& [rows, columns] = shapes.at(i);
    const std::size_t position = gemm.matrices.at(i);
    const char role = static_cast<char>('a' + i);
    gemm.by_columns.at(i) =
        is_by_columns(kernel, layout.uses[position], layout.sizes, rows, columns, role);
    layout.extents[position] = {formatted("{} * {}", rows, columns)};
    const std::string leading = size_named(layout.sizes, formatted("ld{}", role));
    if (std::erase(layout.sizes, leading) > 0)
      layout.derived[leading] = gemm.by_columns.at(i) ? rows : columns;
  }
  layout.across = gemm.n;
  layout.down = gemm.m;
  layout.gemm = gemm;
}

/// The size in an array's first subscript, where that is a flat index over or modulo it.
std::string divisor_of(const ArrayUse& use, std::string_view body, char sign,
                       const std::vector<std::string>& sizes) {
  const std::string first = use.indices.substr(0, use.indices.find(';'));
  const std::string index =
      without_blanks(is_name(first) ? definition_of(body, first).value_or("") : first);
  const std::size_t at = index.find(sign);
  if (at == std::string::npos || !is_name(index.substr(0, at))) return "";
  const std::string divisor = index.substr(at + 1);
  return std::ranges::count(sizes, divisor) > 0 ? divisor : "";
}

/// An array has the sizes that bound its indices, and those that they are multiplied by.
void fit_to_indices(GuessedLayout& layout, const Declaration& kernel) {
  std::vector<std::string> outer = layout.sizes;
  for (const ArrayUse& use : layout.uses) {
    for (const std::string& stride : strides_in(use, layout.sizes)) std::erase(outer, stride);
  }
  if (outer.size() == 1 && layout.sizes.size() > 1) layout.rows = outer[0];
  for (std::size_t i = 0; i < layout.uses.size(); ++i) {
    const ArrayUse& use = layout.uses[i];
    const std::vector<std::string> strides = strides_in(use, layout.sizes);
    std::vector<std::string> factors = bounds_in(use, kernel.body, layout.sizes);
    std::erase_if(factors,
                  [&](const std::string& one) { return std::ranges::count(strides, one) > 0; });
    const auto words = words_of(use.indices);
    std::string doubt;
    if (std::ranges::none_of(words, is_name) && !use.escapes) {
      layout.extents[i] = {
          "1", words.empty() || words == std::vector<std::string_view>{"0"} ? "" : "its length"};
      continue;
    }
    if (factors.empty()) {
      factors = outer.empty() ? layout.sizes : outer;
      const std::string modulus = divisor_of(use, kernel.body, '%', factors);
      if (!modulus.empty()) factors = {modulus};
      if (factors.size() > 1) std::erase(factors, divisor_of(use, kernel.body, '/', factors));
      doubt = "its length, as no test bounds its index";
    }
    // Offsets and factors of the kernel's own may reach beyond the sizes.
    if (strides.empty() &&
        use.indices.substr(0, use.indices.find(';')).find_first_of("*+-/") != std::string::npos)
      doubt = "its length";
    factors.insert(factors.end(), strides.begin(), strides.end());
    layout.extents[i] = {joined(factors, ", "), doubt};
    layout.most_dimensions = std::max(layout.most_dimensions, factors.size());
  }
}

}  // namespace

GuessedLayout guess_layout(const Declaration& kernel, const std::vector<Declaration>& functions,
                           const std::string& no_size) {
  std::vector<std::string> sizes = whole_scalars(kernel);
  std::erase(sizes, no_size);
  if (sizes.empty()) sizes.emplace_back("n");
  GuessedLayout layout{
      .sizes = sizes,
      .across = sizes.front(),
      .planar = runs_along_y(kernel.body),
      .square = mentions(kernel.body, {"threadIdx.y", "get_local_id(1)", "get_global_id(1)"})};
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    ArrayUse& use = layout.uses.emplace_back();
    if (type.pointer) use = use_of(kernel.body, declared_name(kernel.parameters[i], i), functions);
    if (type.read_only) use = {.read = true, .indices = use.indices};
  }
  if (sizes.size() > 1 || layout.planar) layout.down = sizes[sizes.size() > 1 ? 1 : 0];
  if (layout.planar && runs_along_z(kernel.body))
    layout.layers = sizes[std::min<std::size_t>(2, sizes.size() - 1)];
  layout.extents.assign(kernel.parameters.size(), {layout.elements(), "its length"});
  if (layout.layers.empty()) fit_to_gemm(layout, kernel);
  // Blocks may be rectangles, with a warp for each row, on a grid that is a line.
  const bool line = !mentions(kernel.body, {"blockIdx.y", "get_global_id(1)", "get_group_id(1)"});
  if (!layout.gemm && line) fit_to_indices(layout, kernel);
  for (std::string* size : {&layout.across, &layout.down}) {
    if (!layout.layers.empty() && bounds(kernel.body, *size, runs_along_z))
      std::swap(*size, layout.layers);
  }
  if (bounds(kernel.body, layout.across, runs_along_y)) std::swap(layout.across, layout.down);
  return layout;
}

}  // namespace gpudyno::tune
