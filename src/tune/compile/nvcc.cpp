// nvcc, for sources with host code or the host's headers. Only their device code is kept.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "gpudyno/error.hpp"
#include "tune/compile/build.hpp"
#include "tune/compile/signature.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"

namespace gpudyno::tune {
namespace {

/// Returns whether it succeeded, and all that it printed.
std::pair<bool, std::string> run_nvcc(std::vector<std::string> words) {
  words.insert(words.begin(), find_cuda_program("nvcc"));
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {false, system_message(errno)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  // A worker ignores Ctrl-C, and nvcc must not.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  posix_spawnattr_setsigdefault(&attributes, &interrupt);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t process = 0;
  const int error =
      posix_spawn(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string log = error != 0 ? "error: cannot start nvcc: " + system_message(error) : "";
  std::array<char, 4096> chunk = {};
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) > 0;)
    log.append(chunk.data(), count);
  close(ends[0]);
  int status = 1;
  if (error == 0) waitpid(process, &status, 0);
  return {status == 0, log};
}

std::vector<std::string> nvcc_options(const Recipe& recipe, const Spec& device) {
  std::vector<std::string> options{"--expt-relaxed-constexpr", "--extended-lambda"};
  bool architecture_given = false;
  for (const std::string& flag : recipe.flags) {
    architecture_given = architecture_given || flag.starts_with("-arch") ||
                         flag.starts_with("--gpu-arch") || flag.starts_with("-gencode");
    const std::size_t gap = flag.starts_with("-D") ? std::string::npos : flag.find(' ');
    options.push_back(flag.substr(0, gap));
    if (gap != std::string::npos) options.emplace_back(trimmed(std::string_view(flag).substr(gap)));
  }
  if (!architecture_given) options.push_back("-arch=" + device.architecture);
  for (const std::string& folder : recipe.include_folders) options.push_back("-I" + folder);
  if (recipe.for_host) {
    // The host code's calls into libraries stay unresolved, as nothing will make them.
    options.insert(options.end(),
                   {"-shared", "-O2", "-Xcompiler=-fPIC", "-Xlinker=-z,lazy,-Bsymbolic"});
  } else {
    options.insert(options.end(), {"-cubin", "--ptxas-options=-v"});
  }
  return options;
}

/// A variable that holds each one's address makes templates exist, and shows their names in PTX.
std::vector<std::string> addresses_wanted(const Recipe& recipe) {
  std::vector<std::string> addresses;
  for (const std::string& kernel : recipe.kernels) {
    addresses.insert(addresses.end(), {"+" + kernel, "+" + probe_of(kernel)});
  }
  for (const std::string& symbol : recipe.symbols) addresses.push_back("&" + symbol);
  return addresses;
}

/// From "gpudyno_address_0 = NAME;" or "gpudyno_address_0 = generic(NAME);".
std::string name_in_ptx(std::string_view ptx, std::size_t address) {
  const std::string variable = formatted("gpudyno_address_{} = ", address);
  const std::size_t start = ptx.find(variable);
  if (start == std::string_view::npos) return "";
  std::string_view name = ptx.substr(start + variable.size());
  name = name.substr(0, name.find_first_of(");"));
  return std::string(name.substr(name.find('(') + 1));
}

std::string advice_on_nvcc(const std::string& error) {
  if (error.find("No such file") == std::string::npos) return "";
  return error.starts_with("nvcc") || error.starts_with("gcc")
             ? "nvcc needs g++: "
             : "name the header's folder in 'include': ";
}

}  // namespace

std::filesystem::path find_cuda_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  const char* home = std::getenv("CUDA_HOME");
  std::istringstream folders(formatted("{}:{}/bin:/usr/local/cuda/bin", path != nullptr ? path : "",
                                       home != nullptr ? home : ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path program = std::filesystem::path(folder) / name;
    if (program.is_absolute() && access(program.c_str(), X_OK) == 0) return program;
  }
  return {};
}

std::string nvcc_name() {
  static const std::string name = []() -> std::string {
    if (find_cuda_program("nvcc").empty()) return "";
    const std::string log = run_nvcc({"--version"}).second;
    const std::size_t release = log.find("release ");
    return release == std::string::npos
               ? "nvcc"
               : "nvcc " + log.substr(release + 8, log.find(',', release) - release - 8);
  }();
  return name;
}

Compiled compile_by_nvcc(const Recipe& recipe, const Spec& device,
                         const std::filesystem::path& scratch) {
  namespace fs = std::filesystem;
  if (nvcc_name().empty())
    return {{.error = "that needs nvcc, which is not installed (the package cuda-nvcc)"}};
  fs::create_directories(scratch);
  const Handle<const fs::path*> cleaner(&scratch, [](const fs::path* folder) {
    std::error_code gone;
    fs::remove_all(*folder, gone);
  });
  std::string text = recipe.text + std::string(signature_probe);
  const std::vector<std::string> addresses = addresses_wanted(recipe);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    text += formatted("__device__ const void* gpudyno_address_{} = (const void*)({});\n", i,
                      addresses[i]);
  }
  std::ofstream(scratch / "gpudyno_unit.cu") << text;
  std::vector<std::string> options = nvcc_options(recipe, device);
  options.insert(options.end(), {"--keep", "--keep-dir", scratch, "-o", scratch / "binary",
                                 scratch / "gpudyno_unit.cu"});
  const auto [succeeded, log] = run_nvcc(options);
  Compiled compiled{.build = {.compiler = nvcc_name()}, .log = log};
  Build& build = compiled.build;
  read_log(compiled, recipe, !succeeded);
  if (!succeeded) {
    build.flags_refused = build.error.starts_with("nvcc fatal") &&
                          build.error.find("host compiler") == std::string::npos;
    build.error.insert(0, advice_on_nvcc(build.error));
    return compiled;
  }
  compiled.binary = read_file(scratch / "binary", GiB);
  if (recipe.for_host) return compiled;
  const std::string ptx = read_file(scratch / "gpudyno_unit.ptx", GiB);
  std::size_t address = 0;
  while (build.kernels.size() < recipe.kernels.size()) {
    const std::string name = name_in_ptx(ptx, address++);
    build.kernels.push_back(
        {name, parameters_in(name_in_ptx(ptx, address++)), resources_in_log(log, name)});
    read_ptx(build.kernels.back(), ptx);
  }
  while (address < addresses.size()) build.symbols.push_back(name_in_ptx(ptx, address++));
  return compiled;
}

}  // namespace gpudyno::tune
