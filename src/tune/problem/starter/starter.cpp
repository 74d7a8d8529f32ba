#include "tune/problem/starter/starter.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/compilers.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/starter/reference.hpp"
#include "tune/run/cache.hpp"

namespace gpudyno::tune {
namespace {

namespace fs = std::filesystem;

std::string toml_text(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char one : text) {
    const bool special = one < ' ' || one == '"' || one == '\\' || one == 0x7f;
    quoted += special ? formatted("\\u{:04x}", int{one}) : std::string(1, static_cast<char>(one));
  }
  return quoted + "\"";
}

std::string toml_list(std::vector<std::string> items) {
  for (std::string& item : items) item = toml_text(item);
  return items.size() == 1 ? items[0] : "[" + joined(items, ", ") + "]";
}

/// A header of kernels is often launched from a file beside it, or one folder up.
std::string launching_code_near(const fs::path& path, const std::string& kernel) {
  const fs::path folder = fs::absolute(path).parent_path();
  for (const fs::path& searched : {folder, folder.parent_path()}) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(searched, unreadable)) {
      if (ending_of(entry) != ".cu" || entry.file_size(unreadable) > MiB ||
          access(entry.path().c_str(), R_OK) != 0)
        continue;
      const std::string code = without_comments(read_file(entry, MiB));
      if (!find_launch(code, kernel)) continue;
      if (code_with_includes(entry).find(without_comments(read_file(path, MiB))) !=
          std::string::npos)
        return code;
    }
  }
  return "";
}

KernelSource read_kernel(const fs::path& path, const std::string& name,
                         std::vector<std::string>& others) {
  if (!is_kernel_source(path))
    refuse_input("--init takes a kernel's source, whose name ends in .cu or .cl");
  void(read_file(path, MiB));
  KernelSource source{.code = code_with_includes(path), .cuda = ending_of(path) != ".cl"};
  std::vector<Declaration> kernels = declared_kernels(source.code);
  // A prototype tells nothing of what the kernel does.
  std::ranges::stable_partition(kernels, [](const Declaration& one) { return !one.body.empty(); });
  if (kernels.empty())
    refuse_input(formatted("'{}' has no __global__ or __kernel function", path.string()));
  for (const Declaration& one : kernels) {
    if (std::ranges::count(others, one.name) == 0) others.push_back(one.name);
  }
  const auto found =
      name.empty() ? kernels.begin() : std::ranges::find(kernels, name, &Declaration::name);
  if (found == kernels.end()) {
    refuse_input(formatted("'{}' has no kernel '{}'{}", path.string(), excerpt(name),
                           likely_fix(name, others)));
  }
  source.kernel = *found;
  std::erase(others, found->name);
  source.host_code = source.code;
  if (source.cuda && !find_launch(source.code, found->name))
    source.host_code += launching_code_near(path, found->name);
  source.site = find_launch(source.host_code, found->name);
  return source;
}

/// Where the text leaves a type open, as under #if, a compiler is asked.
void resolve_types(KernelSource& source, const fs::path& path, const std::string& instance,
                   const Settings& macros) {
  std::vector<std::string>& parameters = source.kernel.parameters;
  parameters = Typedefs(source.code, true).resolved(parameters);
  if (!source.cuda || std::ranges::all_of(parameters, [](const auto& one) {
        return parameter_type(one).number.has_value();
      }))
    return;
  const std::string problem =
      formatted("source = {}\nkernel = {}\nargs = ['out f32 y[1]']\nblock = 1\ngrid = 1\n[tune]\n",
                toml_text(fs::absolute(path).string()), toml_text(instance));
  std::string table;
  for (const auto& [name, usual] : macros) table += formatted("{} = {}\n", name, usual);
  try {
    const TuningProblem probe = parse_problem({"init.toml", problem + table});
    Compilers compilers({.id = "cuda:0", .architecture = "sm_90a"}, cache_folder("init"),
                        std::nullopt);
    const Build build = compilers.start(recipe_for(probe, read_sources(probe), 0)).get();
    if (build.kernels.empty() || !build.kernels[0].parameters ||
        build.kernels[0].parameters->size() != parameters.size())
      return;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      parameters[i] = build.kernels[0].parameters->at(i) + " " + declared_name(parameters[i], i);
    }
  } catch (const Error&) {
    return;  // With no compiler the types stay open, and are marked.
  }
}

Guess scalar_value(const KernelSource& source, std::size_t position) {
  const std::string name = declared_name(source.kernel.parameters[position], position);
  const LaunchSite site = source.site.value_or(LaunchSite());
  // Of a product's factors, the host's usual 1 and 0 would hide a missing term.
  if (lower_case(name) == "alpha") return {"1.5"};
  if (lower_case(name) == "beta") return {"0.5"};
  if (position < site.arguments.size()) {
    if (const auto value =
            Translator(site.before, source.host_code).number(site.arguments[position]))
      return {*value};
  }
  return {lower_case(name).starts_with("eps") ? "1e-5" : "1.5", "its value"};
}

Guess argument_for(const KernelSource& source, const GuessedLayout& layout, std::size_t position,
                   const std::string& block) {
  const std::string& parameter = source.kernel.parameters[position];
  const ParameterType type = parameter_type(parameter);
  const std::string name = declared_name(parameter, position);
  const bool complex =
      type.number && type.lanes == 2 && type.number->is_real() && type.number->format.bits >= 32;
  std::string spelled = type.number ? std::string(type.number->name) : "?";
  if (complex) spelled = formatted("c{}", type.number->format.bits);
  const std::string lanes = complex || type.lanes == 1 ? "" : formatted(", {}", type.lanes);
  const ArrayUse& use = layout.uses[position];
  Guess argument{formatted("{} {}", spelled, name)};
  if (type.local) {
    argument = {formatted("local {}[{}{}]", argument.text, block, lanes), "its length"};
  } else if (type.pointer) {
    const Guess& extent = layout.extents[position];
    argument = {formatted("{} {}[{}{}]{}", use.direction(), argument.text, extent.text, lanes,
                          use.atomic ? " = 0" : ""),
                extent.doubt};
    if (use.escapes || use.is_read_back())
      argument.doubt += argument.doubt.empty() ? "its direction" : ", and its direction";
  } else if (layout.derived.contains(name)) {
    argument = {argument.text + " = " + layout.derived.at(name),
                name == block_scalar(source) ? "" : "its value"};
  } else if (!type.number || type.number->is_real()) {
    const Guess value = scalar_value(source, position);
    argument = {argument.text + " = " + value.text, value.doubt};
  }
  if (!type.number) argument.doubt = formatted("the type of {}", excerpt(name));
  return argument;
}

/// Large enough to fill a GPU, and small enough for a reference.
Settings size_values(const KernelSource& source, const GuessedLayout& layout) {
  const std::size_t count = std::max(layout.sizes.size(), layout.most_dimensions);
  std::string usual = count <= 2 || layout.gemm ? "1024" : "64";
  if (count == 1 && layout.down.empty()) usual = "16777216";
  if (!layout.layers.empty()) usual = "256";
  if (layout.gemm && source.cuda) usual = "2048";
  constexpr double most_elements = 1 << 26;
  const auto host_value = [&](const std::string& name) {
    const std::string value = Translator("", source.host_code).number(name).value_or("");
    return is_name("_" + value) ? value : "";
  };
  double elements = 1;
  for (const std::string& name : layout.sizes)
    elements *= host_value(name).empty() ? most_elements + 1 : std::stod(host_value(name));
  Settings sizes;
  for (const std::string& name : layout.sizes) {
    const std::string host = host_value(name);
    const bool fits = !layout.gemm && count > 1 && !host.empty() &&
                      (host.size() <= usual.size() ||
                       (count > 2 && count == layout.sizes.size() && elements <= most_elements));
    sizes.emplace_back(name, fits ? host : usual);
    if (name == layout.rows && count == 2 && source.cuda) sizes.back().second = "8192";
  }
  return sizes;
}

std::vector<std::string> values_to_try(const std::string& name, const std::string& usual,
                                       const GuessedSpace& space) {
  if (usual == "false" || usual == "true") return {usual, usual == "true" ? "false" : "true"};
  std::vector<std::string> values{usual};
  const int own = usual.size() < 7 && is_name("_" + usual) ? std::stoi(usual) : 0;
  // A tensor core's fragment has one shape.
  if (name.find("MMA_") != std::string::npos || own == 0 ||
      std::ranges::count(space.fixed, name) > 0)
    return values;
  auto [fewest, most] = own <= 8 ? std::pair(1, 8) : std::pair(own / 2, own * 2);
  if (space.macros.size() > 4) std::tie(fewest, most) = std::pair(std::max(1, own / 2), own * 2);
  if (std::ranges::count(space.sides, name) > 0)
    std::tie(fewest, most) =
        space.sides.size() > 1 && own <= 32 ? std::pair(4, 32) : std::pair(32, 1024);
  // Beside a side of whole warps, one row of them may be best.
  if (space.sides.size() == 2 && name == space.sides[1] && name != space.sides[0] && own < 8)
    fewest = 1;
  for (int value = fewest; value <= most; value *= 2) {
    if (value != own) values.push_back(std::to_string(value));
  }
  return values;
}

/// Its value at the baseline, if it has one.
std::optional<Datum> at_baseline(const std::string& text, const Settings& sizes,
                                 const Settings& macros) try {
  Scope scope;
  Bindings values;
  for (const Settings& settings : {sizes, macros}) {
    for (const auto& [name, value] : settings) {
      scope.push_back({name});
      values.push_back(value == "true" || value == "false"
                           ? Datum::truth(value == "true")
                           : Expression(value, {}, "").evaluate({}));
    }
  }
  return Expression(text, scope, "").evaluate(values);
} catch (const Error&) {
  return std::nullopt;
}

GuessedLaunch launch_for(const KernelSource& source, const GuessedLayout& layout,
                         const Settings& sizes, GuessedSpace& space) {
  GuessedSpace hosts = space;
  std::optional<GuessedLaunch> launch = launch_of_host(source, hosts);
  const auto has_value = [&](const std::string& text) {
    return at_baseline(text, sizes, hosts.macros).has_value();
  };
  if (launch && std::ranges::all_of(launch->block, has_value) &&
      std::ranges::all_of(launch->grid, has_value)) {
    space = hosts;
    if (layout.gemm) require_whole_tiles(*launch, source, *layout.gemm);
    // A constant of the host's may have stood for a size that the kernel is not told.
    const auto is_used = [&](const auto& size) {
      return has_word(joined(launch->grid, " "), size.first);
    };
    if (std::ranges::none_of(sizes, is_used))
      launch->doubt = "that the host's grid suits these sizes";
  } else {
    launch = guess_launch(source, layout, space);
  }
  require_whole_vectors(*launch, source.kernel, layout, space);
  // Each side's values reach the limit of a whole block.
  if (source.cuda && space.sides.size() == 2 && space.sides[0] != space.sides[1])
    launch->where.push_back(joined(space.sides, " * ") + " <= 1024");
  std::erase_if(launch->where, [&](const std::string& text) {
    return !at_baseline(text, sizes, space.macros).value_or(Datum()).is_true() ||
           at_baseline(text, {}, {});
  });
  return *launch;
}

class StarterWriter {
 public:
  void add(const std::string& line, const std::string& doubt = "") {
    problem_.text += line + (doubt.empty() ? "" : "  # GUESS: " + doubt) + "\n";
    if (doubt.empty()) return;
    problem_.doubts.push_back(
        formatted("line {} guesses {}", std::ranges::count(problem_.text, '\n'), doubt));
  }

  void add_launch(const GuessedLaunch& launch) {
    add("block = " + toml_list(launch.block), launch.doubt);
    add("grid = " + toml_list(launch.grid), launch.doubt);
    if (!launch.shared.text.empty())
      add("shared = " + toml_text(launch.shared.text), launch.shared.doubt);
    if (launch.where.empty()) {
      add(formatted("# where = [\"{} <= 512\"]", joined(launch.block, " * ")));
      return;
    }
    add("where = [", launch.doubt_of_where);
    for (const std::string& condition : launch.where) add("  " + toml_text(condition) + ",");
    add("]");
  }

  void add_space(const GuessedSpace& space, const KernelSource& source) {
    add("\n[tune]  # macros; the first value of each is the baseline");
    for (const auto& [name, usual] : space.macros) {
      add(formatted("{} = [{}]", name, joined(values_to_try(name, usual, space), ", ")),
          space.doubts.contains(name) ? space.doubts.at(name) : "");
    }
    for (const auto& [name, value] : numeric_macros(source.code, false)) {
      if (!has_word(source.kernel.body, name) || name.find("MMA_") != std::string::npos ||
          name == "WARP_SIZE")
        continue;
      add(formatted("# To tune {0}, put its #define under #ifndef {0}, and add: {0} = [{1}]", name,
                    value));
    }
  }

  void add_check(const GuessedReference& found, const std::string& kernel) {
    if (found.reference.text.empty()) {
      add(
          formatted("\n# With no reference, each configuration is only compared with the "
                    "baseline.\n# [check]\n"
                    "# reference = \"{}_exact\"  # a kernel with the same arguments, or a host "
                    "function's call",
                    kernel));
      return;
    }
    add("\n[check]\nreference = " + toml_text(found.reference.text), found.reference.doubt);
    if (!found.code.empty()) add("code = '''\n" + found.code + "'''");
  }

  StartingProblem take() { return std::move(problem_); }

 private:
  StartingProblem problem_;
};

}  // namespace

StartingProblem starting_problem(const fs::path& path, const std::string& name) {
  constexpr double most_without_budget = 200;
  std::vector<std::string> others;
  KernelSource source = read_kernel(path, name, others);
  GuessedSpace space{numeric_macros(without_comments(read_file(path, MiB)), true)};
  const Guess instance = instantiate_kernel(source, space);
  const std::size_t known = space.macros.size();
  add_undefined_macros(space.macros, source.code, source.kernel);
  for (const auto& [macro, usual] : std::span(space.macros).subspan(known))
    space.doubts[macro] = "its values";
  resolve_types(source, path, instance.text, space.macros);
  GuessedLayout layout =
      guess_layout(source.kernel, defined_functions(source.code), block_scalar(source));
  const Settings sizes = size_values(source, layout);
  const GuessedLaunch launch = launch_for(source, layout, sizes, space);

  layout.derived[block_scalar(source)] = launch.block[0];

  StarterWriter writer;
  writer.add("# Read from the source. What it did not tell is marked GUESS.\nsource = " +
             toml_text(path.filename().string()));
  writer.add("kernel = " + toml_text(instance.text), instance.doubt);
  writer.add("args = [");
  for (std::size_t i = 0; i < source.kernel.parameters.size(); ++i) {
    const Guess argument = argument_for(source, layout, i, joined(launch.block, " * "));
    writer.add("  " + toml_text(argument.text) + ",", argument.doubt);
  }
  writer.add("]");
  writer.add_launch(launch);
  writer.add(layout.gemm ? formatted("flops = \"2 * {} * {}\"", layout.elements(), layout.gemm->k)
                         : formatted("# flops = \"2 * {}\"", layout.elements()));
  if (source.code.find("wgmma.") != std::string::npos) writer.add("flags = [\"-arch=sm_90a\"]");
  double combinations = 1;
  for (const auto& [macro, usual] : space.macros)
    combinations *= static_cast<double>(values_to_try(macro, usual, space).size());
  if (combinations > most_without_budget) writer.add("budget = \"30s\"");
  writer.add("\n[size]");
  for (const auto& [size, value] : sizes)
    writer.add(formatted("{} = {}", size, value == "16777216" ? "\"2**24\"" : value));
  writer.add_space(space, source);
  writer.add_check(guess_reference(source, layout), source.kernel.name);
  StartingProblem problem = writer.take();
  if (name.empty() && !others.empty()) {
    problem.doubts.push_back(formatted("it is for {}; --kernel takes another: {}",
                                       source.kernel.name, joined(others, ", ")));
  }
  return problem;
}

}  // namespace gpudyno::tune
