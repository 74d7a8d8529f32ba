#include "tune/starter.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "tune/compile/signature.hpp"
#include "tune/compile/sources.hpp"
#include "tune/expression/words.hpp"
#include "tune/problem/files.hpp"

namespace gpudyno::tune {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

std::string toml_text(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char one : text) {
    const bool special = one < ' ' || one == '"' || one == '\\' || one == 0x7f;
    quoted += special ? formatted("\\u{:04x}", int{one}) : std::string(1, static_cast<char>(one));
  }
  return quoted + "\"";
}

std::string declared_name(std::string_view declaration, std::size_t position) {
  const auto words = words_of(declaration.substr(0, declaration.find_first_of("[=")));
  return words.size() < 2 ? formatted("argument_{}", position + 1) : std::string(words.back());
}

/// "out" if the body only assigns to the array's elements, and "in" if it only reads them.
std::string_view direction_of(std::string_view body, std::string_view name) {
  bool read = false;
  bool written = false;
  for (const std::string_view word : words_of(body)) {
    if (word != name) continue;
    const std::size_t at = word.data() - body.data();
    if (trimmed(body.substr(0, at)).ends_with('.')) continue;
    std::string_view rest = trimmed(body.substr(at + word.size(), 512));
    if (!rest.starts_with('[') || trimmed(body.substr(0, at)).ends_with('&')) return "inout";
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

/// The macros that are whole numbers: those right below their own `#ifndef`, or the others.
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

/// The names that the code gives a meaning: macros, types, variables and enumerators.
std::set<std::string_view> defined_names(std::string_view code) {
  std::set<std::string_view> names;
  std::string_view before;
  for (const std::string_view word : words_of(code)) {
    const std::string_view rest =
        trimmed(code.substr(word.data() - code.data() + word.size(), 4096));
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

/// Names in capitals that the kernel uses and that nothing in the code defines.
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

/// Also adds its numbers to `macros`. Each type is taken for float.
std::string kernel_with_arguments(const Declaration& kernel, Settings& macros) {
  std::vector<std::string> arguments;
  for (const std::string& parameter : kernel.template_parameters) {
    const bool type = parameter.starts_with("typename") || parameter.starts_with("class");
    arguments.push_back(type ? "float" : declared_name(parameter, arguments.size()));
    if (!type) macros.emplace_back(arguments.back(), "1");
  }
  return kernel.name + (arguments.empty() ? "" : "<" + joined(arguments, ", ") + ">");
}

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

/// Whether `size` bounds an index that is taken from the launch's y: "row = blockIdx.y ...; row <
/// size".
bool bounds_y(const std::string& body, const std::string& size) {
  std::set<std::string_view> along_y;
  const auto words = words_of(body);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string_view rest = trimmed(
        std::string_view(body).substr(words[i].data() - body.data() + words[i].size(), 512));
    if (rest.starts_with('=') && runs_along_y(rest.substr(0, rest.find_first_of(",;"))))
      along_y.insert(words[i]);
    const bool compared = rest.starts_with('<') || rest.starts_with(">=");
    if (compared && words[i + 1] == size && along_y.contains(words[i])) return true;
  }
  return false;
}

/// How the sizes bear on the arrays and the launch.
struct Layout {
  std::string across;                ///< The size along the launch's x.
  std::string down;                  ///< Along its y. Empty with a single dimension.
  std::string depth;                 ///< Of a matrix product's sums, or empty.
  std::vector<std::string> extents;  ///< For each parameter.

  [[nodiscard]] std::string elements() const {
    return down.empty() ? across : across + " * " + down;
  }
};

/// For C = A × B: a kernel with the sizes m, n and k, two inputs and one output.
std::optional<Layout> product_layout(const Declaration& kernel,
                                     const std::vector<std::string>& sizes) {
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
  if (m.empty() || n.empty() || k.empty() || inputs.size() != 2 || outputs.size() != 1)
    return std::nullopt;
  Layout layout{n, m, k, std::vector(kernel.parameters.size(), m + " * " + n)};
  layout.extents[inputs[0]] = m + " * " + k;
  layout.extents[inputs[1]] = k + " * " + n;
  return layout;
}

Layout guess_layout(const Declaration& kernel, const std::vector<std::string>& sizes) {
  Layout plain{sizes.front()};
  if (sizes.size() > 1 || runs_along_y(kernel.body)) plain.down = sizes[sizes.size() > 1 ? 1 : 0];
  plain.extents.assign(kernel.parameters.size(), plain.elements());
  Layout layout = product_layout(kernel, sizes).value_or(plain);
  if (bounds_y(kernel.body, layout.across)) std::swap(layout.across, layout.down);
  return layout;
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

/// The macro that holds a block's threads, or a square one's side. It is added if there is none.
std::string block_macro(Settings& macros, bool square) {
  const std::string threads = square ? "16" : "256";
  std::vector<std::string_view> signs{"BLOCK", "THREADS", "GROUP", "LOCAL"};
  if (square) signs.insert(signs.end(), {"TILE", "SIDE"});
  for (auto& [name, usual] : macros) {
    for (const std::string_view sign : signs) {
      if (name.find(sign) == std::string::npos || name.find("PER_THREAD") != std::string::npos)
        continue;
      if (usual == "1") usual = threads;
      return name;
    }
  }
  macros.insert(macros.begin(), {"BLOCK", threads});
  return "BLOCK";
}

std::string tune_table(const Settings& macros, const std::string& block, bool square) {
  const auto [fewest, most] = square ? std::pair(4, 32) : std::pair(32, 1024);
  std::string text;
  for (const auto& [name, usual] : macros) {
    std::vector<std::string> values{usual};
    for (int value = name == block ? fewest : 1; value <= (name == block ? most : 8); value *= 2) {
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
  const std::string ending = source.extension();
  if (ending != ".cu" && ending != ".cuh" && ending != ".cl") {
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

  std::vector<std::string> sizes = whole_scalars(kernel);
  if (sizes.empty()) sizes.emplace_back("n");
  const Layout layout = guess_layout(kernel, sizes);
  const bool flat = layout.down.empty();
  const bool product = !layout.depth.empty();
  const bool planar = runs_along_y(kernel.body);
  const bool square = mentions(kernel.body, {"threadIdx.y", "get_local_id(1)", "get_global_id(1)"});
  const std::string block = block_macro(macros, square);
  const auto blocks_for = [&](const std::string& size) {
    return formatted("\"ceil_div({}, {})\"", size, block);
  };
  const std::string grid =
      planar ? formatted("[{}, {}]", blocks_for(layout.across),
                         square ? blocks_for(layout.down) : toml_text(layout.down))
             : blocks_for(layout.elements());
  const std::string flops =
      product ? formatted("flops = \"2 * {} * {}\"", layout.elements(), layout.depth)
              : formatted("# flops = \"2 * {}\"", layout.elements());
  // The terms of a product's sums cancel.
  const std::string tolerance =
      product ? formatted("# scale = \"rms\"\n# max_ulp = \"8 * sqrt({})\"", layout.depth)
              : "# max_ulp = 2";
  const std::string threads = square ? formatted("{0}, {0}", block) : block;
  std::string arguments;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    arguments += formatted("  \"{}\",\n", argument_for(kernel, i, layout.extents[i], threads));
  }
  std::string size_table;
  for (const std::string& size : sizes)
    size_table += size + (flat ? " = \"2**24\"\n" : " = 1024\n");

  return formatted(
      R"toml(# Guessed from the source. Look over the arrays' directions and lengths, and the grid.
source = {}
kernel = "{}"
args = [
{}]
block = {}
grid = {}  # in blocks
# where = ["{} <= 512"]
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
      square ? formatted("[{0}, {0}]", toml_text(block)) : toml_text(block), grid, block, flops,
      size_table, tune_table(macros, block, square) + fixed_macro_notes(code, kernel), kernel.name,
      tolerance);
}

}  // namespace gpudyno::tune
