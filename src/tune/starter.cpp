#include "tune/starter.hpp"

#include <algorithm>
#include <sstream>

#include "core/format.hpp"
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

/// Each `#ifndef NAME` that gives NAME a value on the next line.
Settings overridable_macros(const std::string& code) {
  Settings macros;
  std::string guarded;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) {
    const auto words = words_of(line);
    if (words.size() == 3 && words[0] == "define" && words[1] == guarded && !is_name(words[2]) &&
        trimmed(line).ends_with(formatted(" {}", words[2])) &&
        words[2].find_first_not_of("0123456789") == std::string::npos) {
      macros.emplace_back(words[1], words[2]);
    }
    if (!words.empty()) guarded = words.size() == 2 && words[0] == "ifndef" ? words[1] : "";
  }
  return macros;
}

/// Names in capitals that the kernel uses and that nothing in the file defines.
void add_undefined_macros(Settings& macros, const std::string& code, const Declaration& kernel) {
  const auto all = words_of(code);
  for (const std::string_view word : words_of(kernel.body)) {
    if (word.size() < 3 || !is_name(word) || word[0] == '_' ||
        std::ranges::any_of(word, [](char one) { return one >= 'a'; })) {
      continue;
    }
    const auto first = std::ranges::find(all, word);
    const bool declared =
        first != all.begin() &&
        (first[-1] == "define" || first[-1] == "typename" || parameter_type(first[-1]).number);
    const bool of_library = std::ranges::any_of(
        std::array{"CL", "CUDA", "FLT_", "DBL_", "INT_", "UINT_", "M_", "NULL", "NAN", "INF"},
        [&](const char* start) { return word.starts_with(start); });
    if (!declared && !of_library &&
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

/// The macro that holds the threads of a block, which is added if there is none.
std::string block_macro(Settings& macros) {
  for (auto& [name, usual] : macros) {
    for (const char* sign : {"BLOCK", "THREADS", "GROUP", "LOCAL"}) {
      if (name.find(sign) == std::string::npos || name.find("PER_THREAD") != std::string::npos)
        continue;
      if (usual == "1") usual = "256";
      return name;
    }
  }
  macros.insert(macros.begin(), {"BLOCK", "256"});
  return "BLOCK";
}

std::string tune_table(const Settings& macros, const std::string& block) {
  std::string text;
  for (const auto& [name, usual] : macros) {
    std::vector<std::string> values{usual};
    for (int value = name == block ? 32 : 1; value <= (name == block ? 1024 : 8); value *= 2) {
      if (std::to_string(value) != usual) values.push_back(std::to_string(value));
    }
    text += formatted("{} = [{}]\n", name, joined(values, ", "));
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
  const Declaration& kernel = kernels.front();
  Settings macros = overridable_macros(code);
  const std::string name = kernel_with_arguments(kernel, macros);
  add_undefined_macros(macros, code, kernel);
  const std::string block = block_macro(macros);

  std::vector<std::string> sizes = whole_scalars(kernel);
  if (sizes.empty()) sizes.emplace_back("n");
  const bool flat = sizes.size() == 1;
  const std::string extent = flat ? sizes[0] : sizes[0] + " * " + sizes[1];
  const bool planar = !flat && (kernel.body.find("blockIdx.y") != std::string::npos ||
                                kernel.body.find("get_global_id(1)") != std::string::npos);
  std::string arguments;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    arguments += formatted("  \"{}\",\n", argument_for(kernel, i, extent, block));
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
block = "{}"
grid = {}  # in blocks
# where = ["{} <= 512"]
# flops = "2 * {}"

[size]
{}
[tune]  # macros; the first value of each is the baseline
{}
# With no reference, each configuration is only compared with the baseline.
# [check]
# reference = "{}_exact"  # the same arguments, with real outputs as double
# max_ulp = 2
)toml",
      toml_text(source.filename().string()), name, arguments, block,
      planar ? formatted(R"toml(["ceil_div({}, {})", "{}"])toml", sizes[0], block, sizes[1])
             : formatted("\"ceil_div({}, {})\"", extent, block),
      block, extent, size_table, tune_table(macros, block), kernel.name);
}

}  // namespace gpudyno::tune
