#include "tune/problem/starter/starter.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/compile/signature.hpp"
#include "tune/compile/sources.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/starter/layout.hpp"
#include "tune/problem/starter/macros.hpp"

namespace gpudyno::tune {
namespace {

std::string toml_text(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char one : text) {
    const bool special = one < ' ' || one == '"' || one == '\\' || one == 0x7f;
    quoted += special ? formatted("\\u{:04x}", int{one}) : std::string(1, static_cast<char>(one));
  }
  return quoted + "\"";
}

std::string argument_for(const Declaration& kernel, std::size_t position, const std::string& extent,
                         const std::string& block) {
  const ParameterType type = parameter_type(kernel.parameters[position]);
  const std::string name = declared_name(kernel.parameters[position], position);
  const ElementType number = type.number.value_or(element_type("f32"));
  const bool complex = type.lanes == 2 && number.is_real() && number.format.bits >= 32;
  const std::string spelled =
      complex ? formatted("c{}", number.format.bits) : std::string(number.name);
  if (!type.pointer) return formatted("{} {}{}", spelled, name, number.is_real() ? " = 1.5" : "");
  const std::string lanes = complex || type.lanes == 1 ? "" : formatted(", {}", type.lanes);
  if (type.local) return formatted("local {} {}[{}{}]", spelled, name, block, lanes);
  return formatted("{} {} {}[{}{}]", type.read_only ? "in" : direction_of(kernel.body, name),
                   spelled, name, extent, lanes);
}

std::string tune_table(const Settings& macros, const std::vector<std::string>& sides) {
  const auto [fewest, most] = sides.size() > 1 ? std::pair(4, 32) : std::pair(32, 1024);
  std::string text;
  for (const auto& [name, usual] : macros) {
    if (usual == "false") {
      text += name + " = [false, true]\n";
      continue;
    }
    const bool side = std::ranges::count(sides, name) > 0;
    std::vector<std::string> values{usual};
    for (int value = side ? fewest : 1; value <= (side ? most : 8); value *= 2) {
      if (std::to_string(value) != usual) values.push_back(std::to_string(value));
    }
    text += formatted("{} = [{}]\n", name, joined(values, ", "));
  }
  return text;
}

std::string fixed_macro_notes(const std::string& code, const Declaration& kernel) {
  const auto used = words_of(kernel.body);
  std::string text;
  for (const auto& [name, value] : numeric_macros(code, false)) {
    if (std::ranges::count(used, name) == 0) continue;
    text += formatted("# To tune {0}, put its #define under #ifndef {0}, and add: {0} = [{1}]\n",
                      name, value);
  }
  return text;
}

}  // namespace

std::string starting_problem(const std::filesystem::path& source) {
  if (!is_kernel_source(source)) {
    refuse_input("--init takes a kernel's source, whose name ends in .cu or .cl");
  }
  const std::string code = without_comments(read_file(source, MiB));
  const std::vector<Declaration> kernels = declared_kernels(code);
  if (kernels.empty()) {
    refuse_input(formatted("'{}' has no __global__ or __kernel function", source.string()));
  }
  const std::string all_code = code_with_includes(source);
  Declaration kernel = kernels.front();
  kernel.parameters = Typedefs(all_code).resolved(kernel.parameters);
  Settings macros = numeric_macros(code, true);
  const std::string name = kernel_with_arguments(kernel, macros);
  add_undefined_macros(macros, all_code, kernel);

  const GuessedLayout layout = guess_layout(kernel);
  const bool flat = layout.down.empty();
  const bool product = !layout.depth.empty();
  const bool square = layout.square;
  const std::vector<std::string> sides = block_macros(macros, square);
  const auto blocks_for = [&](const std::string& size, std::size_t axis = 0) {
    return formatted("\"ceil_div({}, {})\"", size, sides[axis]);
  };
  const bool solid = !layout.layers.empty();
  const std::string grid =
      layout.planar ? formatted("[{}, {}{}]", blocks_for(layout.across),
                                square ? blocks_for(layout.down, 1) : toml_text(layout.down),
                                solid ? ", " + toml_text(layout.layers) : "")
                    : blocks_for(layout.elements());
  const std::string flops =
      product ? formatted("flops = \"2 * {} * {}\"", layout.elements(), layout.depth)
              : formatted("# flops = \"2 * {}\"", layout.elements());
  // The terms of a product's sums cancel.
  const std::string tolerance =
      product ? formatted("# scale = \"rms\"\n# max_ulp = \"8 * sqrt({})\"", layout.depth)
              : "# max_ulp = 2";
  const std::string threads = joined(sides, " * ");
  const std::string shared =
      all_code.find("extern __shared__") == std::string::npos
          ? ""
          : formatted("shared = \"8 * {}\"  # bytes of dynamic shared memory\n", threads);
  std::string arguments;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    arguments += formatted("  \"{}\",\n", argument_for(kernel, i, layout.extents[i], threads));
  }
  std::string size_table;
  const char* const side = solid ? "256" : "1024";
  for (const std::string& size : layout.sizes)
    size_table += formatted("{} = {}\n", size, flat ? "\"2**24\"" : side);

  return formatted(
      R"toml(# Guessed from the source. Look over the arrays' directions and lengths, and the grid.
source = {}
kernel = "{}"
args = [
{}]
block = {}
grid = {}  # in blocks
{}# where = ["{} <= 512"]
{}

[size]
{}
[tune]  # macros; the first value of each is the baseline
{}
# With no reference, each configuration is only compared with the baseline.
# [check]
# reference = "{}_exact"  # the same arguments, with real outputs as double
{}
)toml",
      toml_text(source.filename().string()), name, arguments,
      square ? formatted("[{}, {}]", toml_text(sides[0]), toml_text(sides[1]))
             : toml_text(sides[0]),
      grid, shared, threads, flops, size_table,
      tune_table(macros, sides) + fixed_macro_notes(code, kernel), kernel.name, tolerance);
}

}  // namespace gpudyno::tune
