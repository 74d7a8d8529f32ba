// What is compiled, and what comes of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "tune/compile/sources.hpp"

namespace gpudyno::tune {

/// Everything that a compiler is told.
struct Recipe {
  std::string source;  ///< The path, for messages and includes.
  std::string text;
  std::vector<std::string> flags;
  std::vector<std::string> include_folders;
  std::vector<std::string> macros;   ///< Their names; `text` starts by defining them.
  std::vector<std::string> kernels;  ///< Of each launch, then any reference.
  std::vector<std::string> symbols;
  Fingerprint files;
  bool for_host = false;  ///< A shared library is wanted, for a reference that is a host function.
};

struct CompiledKernel {
  std::string name;  ///< In the binary.
  /// Absent if the driver does not tell.
  std::optional<std::vector<std::string>> parameters;
  std::optional<Resources> resources;
  bool shared_memory = false;
  /// What it multiplies on tensor cores: "f16" (bf16 too), "tf32", "fp8", "int8" or "other".
  std::string tensor_type;
};

struct Build {
  std::string error;                    ///< The compiler's words, if it failed.
  bool flags_refused = false;           ///< Then every build of the problem fails alike.
  std::vector<CompiledKernel> kernels;  ///< As in the Recipe.
  std::vector<std::string> symbols;     ///< Their names in the binary.
  double seconds = 0;
  std::string file;      ///< In the cache.
  std::string compiler;  ///< Its name, if nvcc stood in for NVRTC.
  /// Of a Python callable, whose first call stands for its build: why that ended its worker.
  std::string crash;
  bool hung = false;
};

struct Compiled {
  Build build;
  std::string binary;
  std::string log;
};

Recipe recipe_for(const TuningProblem& problem, const Sources& sources,
                  Configuration configuration);

/// The configuration's kernel, with values for the parameters among its template arguments.
std::string instantiated(const TuningProblem& problem, std::string_view kernel,
                         Configuration configuration);

/// -DNAME=VALUE for each parameter but those that only a template takes.
std::vector<std::string> macro_flags(const TuningProblem& problem, const Sources& sources,
                                     Configuration configuration);

/// Such as "NVRTC 13.0". Throws an unavailable Error if there is no compiler for the device.
std::string compiler_of(const Spec& device);

/// By NVRTC, or where that cannot serve by nvcc, which works in the folder `scratch`. It needs no
/// more of the device than its spec.
Compiled compile_cuda(const Recipe& recipe, const Spec& device,
                      const std::filesystem::path& scratch);
Compiled compile_by_nvrtc(const Recipe& recipe, const Spec& device);
Compiled compile_by_nvcc(const Recipe& recipe, const Spec& device,
                         const std::filesystem::path& scratch);
Compiled compile_opencl(const Recipe& recipe, Device& device);
std::string nvrtc_name(const Spec& device);
/// Such as "nvcc 13.0". Empty if it is not installed.
std::string nvcc_name();

/// From PATH, $CUDA_HOME/bin or /usr/local/cuda/bin. Empty if it is in none.
std::filesystem::path find_cuda_program(const std::string& name);

/// What the first of its kernels that uses tensor cores multiplies there, a reference aside.
std::string tensor_type_of(const Build& build, std::size_t launches);

/// The registers and spills of a kernel, from what ptxas has printed.
std::optional<Resources> resources_in_log(std::string_view log, const std::string& kernel);

/// Fills in what the kernel's PTX tells: its use of shared memory and tensor cores.
void read_ptx(CompiledKernel& kernel, std::string_view ptx);

/// Fills in `compiled.build.error` from the log: for a failure, or a macro that the source
/// overrides.
void read_log(Compiled& compiled, const Recipe& recipe, bool failed);

}  // namespace gpudyno::tune
