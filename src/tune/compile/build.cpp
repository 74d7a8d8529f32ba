#include "tune/compile/build.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

/// As a macro, the name would also replace itself in `template <int NAME>`.
bool only_for_template(const TuningProblem& problem, const Sources& sources,
                       const std::string& name) {
  std::string kernels;
  for (const Datum& kernel : problem.space.parameters()[0].choices)
    kernels += kernel.spelling() + " ";
  for (const LaunchStep& launch : problem.launches) kernels += launch.kernel + " ";
  return sources.template_parameters.contains(name) &&
         std::ranges::count(words_of(kernels), name) > 0;
}

/// Configurations that differ only in such parameters share a binary.
bool only_for_launch(const TuningProblem& problem, const Sources& sources, std::size_t parameter) {
  const auto reads = [&](const Expression& extent) {
    return std::ranges::count(extent.slots(), problem.sizes.size() + parameter) > 0;
  };
  return !sources.may_use(problem.space.parameters()[parameter].name) &&
         std::ranges::any_of(problem.launches, [&](const LaunchStep& launch) {
           return std::ranges::any_of(launch.shape.block, reads) ||
                  std::ranges::any_of(launch.shape.grid, reads);
         });
}

/// The number that stands before the first `unit`.
std::optional<int> number_before(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  int number = 0;
  std::from_chars(&text[text.rfind(' ', end - 1) + 1], &text[end], number);
  return number;
}

}  // namespace

std::string instantiated(const TuningProblem& problem, std::string_view kernel,
                         Configuration configuration) {
  const Scope scope = problem.scope();
  const Bindings bindings = problem.bindings(configuration);
  std::string name;
  std::size_t copied = 0;
  for (const std::string_view word :
       words_of(kernel.substr(std::min(kernel.size(), kernel.find('<'))))) {
    const auto found = std::ranges::find(scope, word, &Variable::name);
    if (found == scope.end() || found->choices.empty()) continue;
    const std::size_t at = word.data() - kernel.data();
    name.append(kernel, copied, at - copied).append(bindings[found - scope.begin()].spelling());
    copied = at + word.size();
  }
  return name.append(kernel, copied);
}

std::vector<std::string> macro_flags(const TuningProblem& problem, const Sources& sources,
                                     Configuration configuration) {
  std::vector<std::string> flags;
  for (std::size_t i = 1; i < problem.space.parameters().size(); ++i) {
    const std::string& name = problem.space.parameters()[i].name;
    if (only_for_template(problem, sources, name)) continue;
    flags.push_back(formatted("-D{}={}", name, problem.space.value(configuration, i).spelling()));
  }
  return flags;
}

Recipe recipe_for(const TuningProblem& problem, const Sources& sources,
                  Configuration configuration) {
  Recipe recipe{.source = sources.path,
                .flags = sources.flags,
                .include_folders = {sources.include_folders.begin(), sources.include_folders.end()},
                .files = sources.files};
  // Drivers' own caches know the text but not what it includes.
  std::string included;
  for (const auto& [path, digest] : sources.files) included += digest;
  recipe.text = formatted("#define GPUDYNO_SOURCES_{}\n", digest_of(included));
  for (std::size_t i = 1; i < problem.space.parameters().size(); ++i) {
    const std::string& name = problem.space.parameters()[i].name;
    if (only_for_template(problem, sources, name) || only_for_launch(problem, sources, i)) continue;
    recipe.macros.push_back(name);
    recipe.text +=
        formatted("#define {} {}\n", name, problem.space.value(configuration, i).spelling());
  }
  std::string file = sources.path.filename();
  std::erase_if(file, [](char one) { return one == '"' || one == '\\' || one == '\n'; });
  recipe.text += formatted("#line 1 \"{}\"\n{}\n", file, sources.text);

  if (!problem.check_code.empty())
    recipe.text += formatted("#line 1 \"code\"\n{}\n", problem.check_code);

  for (const LaunchStep& launch : problem.launches) {
    const bool first = recipe.kernels.empty();
    recipe.kernels.push_back(instantiated(
        problem, first ? problem.space.value(configuration, 0).spelling() : launch.kernel,
        configuration));
  }
  if (problem.has_reference_kernel())
    recipe.kernels.push_back(instantiated(problem, problem.reference, configuration));
  for (const Operand& operand : problem.operands) {
    if (operand.fills_symbol) recipe.symbols.push_back(operand.name);
  }
  return recipe;
}

std::string compiler_of(const Spec& device) {
  if (!device.is_cuda()) return "OpenCL " + device.driver;
  try {
    return nvrtc_name(device);
  } catch (const Error&) {
    if (nvcc_name().empty()) throw;
    return nvcc_name();
  }
}

Compiled compile_cuda(const Recipe& recipe, const Spec& device,
                      const std::filesystem::path& scratch) {
  if (recipe.for_host || compiler_of(device).starts_with("nvcc"))
    return compile_by_nvcc(recipe, device, scratch);
  Compiled compiled = compile_by_nvrtc(recipe, device);
  const std::string& error = compiled.build.error;
  // nvcc would say the same of these, and take longer.
  const bool final = error.empty() || error.starts_with("ptxas") ||
                     error.starts_with("the source defines") ||
                     (error.find("static assertion") != std::string::npos &&
                      error.find("JIT mode") == std::string::npos);
  if (final || find_cuda_program("nvcc").empty()) return compiled;
  return compile_by_nvcc(recipe, device, scratch);
}

std::string tensor_type_of(const Build& build, std::size_t launches) {
  for (std::size_t i = 0; i < std::min(launches, build.kernels.size()); ++i) {
    if (!build.kernels[i].tensor_type.empty()) return build.kernels[i].tensor_type;
  }
  return "";
}

std::optional<Resources> resources_in_log(std::string_view log, const std::string& kernel) {
  const std::size_t start = log.find(formatted("entry function '{}'", kernel));
  if (start == std::string_view::npos) return std::nullopt;
  const std::optional<int> registers = number_before(log.substr(start), " registers");
  if (!registers) return std::nullopt;
  return Resources{*registers,
                   static_cast<std::uint64_t>(
                       number_before(log.substr(start), " bytes spill stores").value_or(0))};
}

void read_ptx(CompiledKernel& kernel, std::string_view ptx) {
  const std::size_t start = ptx.find(formatted(".entry {}(", kernel.name));
  if (start == std::string_view::npos) return;
  kernel.shared_memory = ptx.find(".shared") != std::string_view::npos;
  std::string_view code = ptx.substr(start, ptx.find(".entry ", start + 1) - start);
  if (code.find("call") != std::string_view::npos) code = ptx;
  // From the fastest to the slowest. The sums' type stands in the same word as the factors'.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> types{
      {{".b1", "other"},
       {".s4", "other"},
       {".u4", "other"},
       {".e2m1", "other"},
       {".s8", "int8"},
       {".u8", "int8"},
       {".e4m3", "fp8"},
       {".e5m2", "fp8"},
       {".bf16", "f16"},
       {".f16", "f16"},
       {".tf32", "tf32"},
       {".f64", "other"}}};
  std::string instructions;
  for (const std::string_view mark : {"mma.sync", "mma.sp", "mma_async", "tcgen05.mma"}) {
    for (std::size_t at = code.find(mark); at != std::string_view::npos;
         at = code.find(mark, at + 1)) {
      instructions += code.substr(at, code.find_first_of(" \t{", at) - at);
    }
  }
  if (instructions.empty()) return;
  const auto* found = std::ranges::find_if(
      types, [&](const auto& one) { return instructions.find(one.first) != std::string::npos; });
  // wmma leaves out the factors' type only if that is f16.
  kernel.tensor_type = found != types.end() ? found->second : "f16";
  if (instructions.find("tcgen05") != std::string::npos) kernel.tensor_type = "other";
}

void read_log(Compiled& compiled, const Recipe& recipe, bool failed) {
  constexpr std::size_t most_lines = 3;
  constexpr std::size_t longest_line = 400;
  std::vector<std::string> errors;
  std::istringstream lines(compiled.log);
  for (std::string line; std::getline(lines, line);) {
    const bool is_error =
        line.find("error") != std::string::npos || line.find("fatal") != std::string::npos;
    const bool tally = line.find(" detected in ") != std::string::npos;
    if (failed && is_error && !tally && errors.size() < most_lines) {
      errors.emplace_back(trimmed(line).substr(0, longest_line));
    }
    for (const std::string& macro : recipe.macros) {
      if (line.find(formatted("redefinition of macro \"{}\"", macro)) == std::string::npos &&
          line.find(formatted("'{}' macro redefined", macro)) == std::string::npos &&
          line.find(formatted("\"{}\" redefined", macro)) == std::string::npos) {
        continue;
      }
      compiled.build.error = formatted(
          "the source defines {0} itself, so tuning it would change nothing; put its #define "
          "between #ifndef {0} and #endif",
          macro);
    }
  }
  if (!failed) return;
  compiled.build.error = errors.empty()
                             ? "the compiler failed: " + compiled.log.substr(0, longest_line)
                             : joined(errors, "; ");
}

}  // namespace gpudyno::tune
