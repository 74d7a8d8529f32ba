// What is to be tuned, whichever kind of file said so.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/program.hpp"
#include "tune/problem/operand.hpp"
#include "tune/search/space.hpp"

namespace gpudyno::tune {

enum class Language : std::uint8_t { cuda, opencl, python };

/// Enough to read the same problem again in a worker, whatever becomes of the file.
struct ProblemFile {
  std::string path;
  std::string text;
  std::vector<std::string> sizes;  ///< "n=2**20", in place of the file's own.
};

/// A launch's shape: up to three expressions each.
struct LaunchShape {
  std::vector<Expression> block;
  std::vector<Expression> grid;
};

/// One of the launches that make up a configuration's work.
struct LaunchStep {
  std::string kernel;  ///< Empty in the first, whose kernel is the parameter `kernel`.
  std::string origin;
  std::vector<std::size_t> arguments;  ///< Positions among the problem's operands.
  LaunchShape shape;
  std::optional<Expression> shared_bytes;

  /// An extent below one becomes zero.
  [[nodiscard]] Geometry geometry(const Bindings& bindings) const;
};

/// What the Python package tells of a problem whose kernel and reference are callables.
struct PythonSetting {
  std::vector<std::string> worker;    ///< The command that starts one.
  std::uint64_t most_workers = 1;     ///< That memory has room for.
  std::int64_t caller = 0;            ///< The process that waits for the result.
  std::string libraries;              ///< Their versions, in place of a compiler's.
  std::string code;                   ///< A digest of the kernel's.
  std::string identity;               ///< A digest of all that a tuning run depends on.
  std::vector<Configuration> listed;  ///< If not empty, the only valid ones.
  bool check = false;                 ///< One configuration, whose baseline is the reference.
};

struct Tolerance {
  std::string origin;
  std::optional<double> max_ulp;
  std::optional<double> atol;
  std::optional<double> rtol;
  /// It sees the sizes, the parameters and then `rms`, of the answer.
  std::optional<Expression> scale;
};

struct TuningProblem {
  ProblemFile file;
  Language language = Language::cuda;
  std::filesystem::path source;
  std::string source_origin;
  std::vector<std::string> flags;
  std::string flags_origin;
  std::vector<std::filesystem::path> include_folders;

  /// Expressions see the sizes and then the parameters. The first parameter is `kernel`, and the
  /// others are macros.
  Scope sizes;
  /// Each may use the sizes above it. None in T1, whose sizes cannot change.
  std::vector<Expression> size_formulas;
  /// The sizes' values: first those that are timed, then those that are only checked.
  std::vector<Bindings> size_sets;
  SearchSpace space{{}, ""};
  std::string kernel_origin;
  std::string space_origin;
  std::vector<Expression> conditions;

  std::vector<Operand> operands;
  std::string arguments_origin;
  std::vector<LaunchStep> launches;  ///< In order. None for a Python callable.
  /// Whose arrays are meant, where their sizes depend on parameters.
  Configuration shaper = 0;
  std::optional<PythonSetting> python;
  std::optional<Expression> flops;
  std::optional<Expression> bytes;

  std::string reference;  ///< A kernel's name, a call of a host function, or empty.
  std::string reference_origin;
  LaunchShape reference_shape;
  std::string check_code;  ///< Compiled after the source, which then need not hold a reference.
  Tolerance tolerance;

  bool cold_cache = true;
  std::optional<double> timeout_seconds;
  std::vector<std::string> budgets;   ///< As --budget takes them.
  std::string obstacle;               ///< Why it can be listed but not run, or empty.
  std::vector<std::string> warnings;  ///< What the file asks for and will not get.

  [[nodiscard]] Scope scope() const;
  [[nodiscard]] Bindings bindings(Configuration configuration, std::size_t size_set = 0) const;
  [[nodiscard]] Bindings bindings(Configuration configuration, Bindings size_values) const;
  /// For what all configurations of one shaper share: their arrays, data and tolerance.
  [[nodiscard]] Bindings data_bindings(const Bindings& size_values) const {
    return bindings(shaper, size_values);
  }
  /// The same for all configurations whose arrays are alike.
  [[nodiscard]] Configuration shaper_of(Configuration configuration) const;
  /// The sizes' values with some replaced. Those that are computed from them follow.
  [[nodiscard]] Bindings sizes_with(const Params& replaced) const;
  /// The first kernel's, without template arguments.
  [[nodiscard]] std::string name() const;
  /// Whether the answers come from files or constants, not from a kernel.
  [[nodiscard]] bool has_stored_answers() const;
  [[nodiscard]] bool has_reference() const { return !reference.empty() || has_stored_answers(); }
  [[nodiscard]] bool has_host_reference() const { return !python && reference.ends_with(')'); }
  [[nodiscard]] bool has_reference_kernel() const {
    return !reference.empty() && !python && !has_host_reference();
  }
  /// Positions among the operands: all but scratch, symbols and a launch's own scalars.
  [[nodiscard]] std::vector<std::size_t> reference_arguments() const;
  /// Those that fill arrays or hold answers.
  [[nodiscard]] std::vector<std::filesystem::path> data_files() const;
  [[nodiscard]] Subject subject(Configuration configuration) const;
  [[nodiscard]] Params size_params(const Bindings& values) const;
  [[nodiscard]] Params size_params() const { return size_params(size_sets.at(0)); }
  /// As "m=3, n=1000".
  [[nodiscard]] std::string spell_size(const Bindings& values) const;
  [[nodiscard]] bool admits(const Bindings& bindings) const;
  /// Of the first launch.
  [[nodiscard]] Geometry geometry(const Bindings& bindings) const;
  [[nodiscard]] std::uint64_t bytes_moved(const Bindings& bindings) const;
  [[nodiscard]] std::uint64_t operations(const Bindings& bindings) const;
};

/// The values of up to three expressions; the rest are one.
std::array<std::size_t, 3> extents_of(const std::vector<Expression>& expressions,
                                      const Bindings& bindings);

/// How the files end that the Python package writes.
inline constexpr std::string_view callable_ending = ".callable";

/// Reads TOML, or T1 if the text is JSON. Needs neither the source nor a device.
TuningProblem parse_problem(const ProblemFile& file);

/// Refuses a launch, a size of an array or its contents that cannot be worked out.
void check_launch(const TuningProblem& problem, const Bindings& bindings);

/// Never empty. Also refuses a launch that cannot be worked out.
std::vector<Configuration> list_configurations(const TuningProblem& problem);

/// Reads "BLOCK=256,ITEMS=4". What it does not name keeps its first value.
Configuration parse_configuration(const TuningProblem& problem, std::string_view text);
/// What parse_configuration() reads.
std::string spell_configuration(const TuningProblem& problem, Configuration configuration);

}  // namespace gpudyno::tune
