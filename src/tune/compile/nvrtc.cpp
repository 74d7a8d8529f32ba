// NVRTC's few functions are declared here, so that a build without the toolkit compiles them too.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "device/cuda_libraries.hpp"
#include "tune/compile/build.hpp"
#include "tune/compile/signature.hpp"
#include "tune/compile/standard_headers.hpp"
#include "tune/problem/expression/words.hpp"
#include "tune/problem/files.hpp"

namespace gpudyno::tune {
namespace {

struct NvrtcProgram;

struct Nvrtc {
  using CText = const char*;
  using NvrtcHandle = NvrtcProgram*;

  SharedLibrary library;
  template <typename... Parameters>
  using NvrtcCall = int (*)(Parameters...);
  template <typename... Parameters>
  NvrtcCall<Parameters...> load(CText name) const {
    return library.get<int(Parameters...)>(name);
  }

  NvrtcCall<int*, int*> version = load<int*, int*>("nvrtcVersion");
  NvrtcCall<NvrtcHandle*, CText, CText, int, const CText*, const CText*> create =
      load<NvrtcHandle*, CText, CText, int, const CText*, const CText*>("nvrtcCreateProgram");
  NvrtcCall<NvrtcHandle*> destroy = load<NvrtcHandle*>("nvrtcDestroyProgram");
  NvrtcCall<NvrtcHandle, CText> add_name = load<NvrtcHandle, CText>("nvrtcAddNameExpression");
  NvrtcCall<NvrtcHandle, int, const CText*> compile =
      load<NvrtcHandle, int, const CText*>("nvrtcCompileProgram");
  NvrtcCall<NvrtcHandle, CText, CText*> lowered_name =
      load<NvrtcHandle, CText, CText*>("nvrtcGetLoweredName");

  /// `product` is "CUBIN", "PTX" or "ProgramLog".
  std::string fetch(NvrtcHandle program, const std::string& product) const {
    std::size_t size = 0;
    load<NvrtcHandle, std::size_t*>(("nvrtcGet" + product + "Size").c_str())(program, &size);
    std::string bytes(size, '\0');
    if (size > 0) load<NvrtcHandle, char*>(("nvrtcGet" + product).c_str())(program, bytes.data());
    return bytes;
  }

  [[nodiscard]] std::pair<int, int> release() const {
    std::pair<int, int> numbers;
    version(&numbers.first, &numbers.second);
    return numbers;
  }
};

const Nvrtc& nvrtc_for(const Spec& device) {
  return loaded_for<Nvrtc>(CudaLibrary::nvrtc, device.architecture);
}

/// The headers that belong to this NVRTC lie beside its library, if anywhere.
std::vector<std::string> toolkit_folders(const Nvrtc& nvrtc) {
  namespace fs = std::filesystem;
  Dl_info library = {};
  dladdr(reinterpret_cast<void*>(nvrtc.version), &library);
  const char* home = std::getenv("CUDA_HOME");
  for (const fs::path& root :
       {fs::path(library.dli_fname).parent_path() / "..",
        fs::path(home != nullptr ? home : "/usr/local/cuda"), fs::path("/usr")}) {
    if (fs::exists(root / "include/cuda_fp16.h")) return {root / "include", root / "include/cccl"};
  }
  return {};
}

std::vector<std::string> nvrtc_options(const Recipe& recipe, const Spec& device) {
  std::vector<std::string> options{"--ptxas-options=-v"};
  // Its own cache starts the driver in each process, and a hit has no report of registers.
  if (nvrtc_for(device).release() >= std::pair(12, 9)) options.emplace_back("--no-cache");
  bool architecture_given = false;
  for (std::string flag : recipe.flags) {
    // nvcc's -O is for host code.
    if (flag.size() == 3 && flag.starts_with("-O")) continue;
    architecture_given =
        architecture_given || flag.starts_with("-arch") || flag.starts_with("--gpu-arch");
    if (const std::size_t gap = flag.find_first_of(" ="); gap != std::string::npos) flag[gap] = '=';
    options.push_back(flag);
  }
  if (!architecture_given) options.push_back("-arch=" + device.architecture);
  for (const auto& folders : {recipe.include_folders, toolkit_folders(nvrtc_for(device))}) {
    for (const std::string& folder : folders) options.push_back("-I" + folder);
  }
  return options;
}

/// NVRTC takes a byte order mark for code. So it is handed such headers without one, by each name
/// that finds them, and their folders for what they include. Not so if two files share a name, as
/// one could then hide the other.
void add_marked_headers(std::vector<Header>& headers, std::vector<std::string>& options,
                        const Recipe& recipe) {
  namespace fs = std::filesystem;
  std::set<fs::path> folders(recipe.include_folders.begin(), recipe.include_folders.end());
  std::set<fs::path> names;
  for (const auto& [file, digest] : recipe.files) {
    folders.insert(fs::path(file).parent_path());
    if (!names.insert(fs::path(file).filename()).second) return;
  }
  for (const auto& [file, digest] : recipe.files) {
    if (file == recipe.source) continue;
    const std::string text = read_file(file, largest_source);
    if (!text.starts_with(byte_order_mark)) continue;
    options.push_back("-I" + fs::path(file).parent_path().string());
    for (const fs::path& folder : folders) {
      headers.push_back({fs::relative(file, folder), text.substr(byte_order_mark.size())});
    }
  }
}

/// Most .cu files also hold the host code that launches their kernels.
std::string advice_on_host_code(const std::string& error) {
  const std::string guard = "between #ifndef __CUDACC_RTC__ and #endif";
  if (error.find("in JIT mode") != std::string::npos)
    return formatted(
        "host code needs nvcc, which is not installed (the package cuda-nvcc); or put it {}: ",
        guard);
  if (error.find("cannot open source file") != std::string::npos)
    return formatted(
        "name a header's folder in 'include'. The host's headers need nvcc, which is not installed "
        "(the package cuda-nvcc); or put them {}: ",
        guard);
  return "";
}

}  // namespace

std::string nvrtc_name(const Spec& device) {
  const auto [major, minor] = nvrtc_for(device).release();
  return formatted("NVRTC {}.{}", major, minor);
}

Compiled compile_by_nvrtc(const Recipe& recipe, const Spec& device) {
  constexpr int invalid_option = 5;
  const Nvrtc& nvrtc = nvrtc_for(device);
  const std::string text = recipe.text + std::string(signature_probe);
  NvrtcProgram* program = nullptr;
  std::vector<Header> headers = standard_headers();
  std::vector<std::string> options = nvrtc_options(recipe, device);
  add_marked_headers(headers, options, recipe);
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }
  nvrtc.create(&program, text.c_str(), recipe.source.c_str(), static_cast<int>(headers.size()),
               texts.data(), names.data());
  const Handle<NvrtcProgram*> owner(program,
                                    [&nvrtc](NvrtcProgram* done) { nvrtc.destroy(&done); });
  for (const std::string& kernel : recipe.kernels) {
    nvrtc.add_name(program, kernel.c_str());
    nvrtc.add_name(program, probe_of(kernel).c_str());
  }
  for (const std::string& symbol : recipe.symbols) nvrtc.add_name(program, ("&" + symbol).c_str());

  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), &std::string::c_str);
  const int status = nvrtc.compile(program, static_cast<int>(pointers.size()), pointers.data());
  Compiled compiled{.log = nvrtc.fetch(program, "ProgramLog")};
  std::erase(compiled.log, '\0');
  if (status == invalid_option) {
    return {{.error = formatted("{} refuses a flag or the GPU: {}", nvrtc_name(device),
                                trimmed(compiled.log)),
             .flags_refused = true}};
  }
  read_log(compiled, recipe, status != 0);
  if (status != 0) {
    compiled.build.error.insert(0, advice_on_host_code(compiled.build.error));
    return compiled;
  }

  const auto lowered = [&](const std::string& name) -> std::string {
    const char* found = nullptr;
    return nvrtc.lowered_name(program, name.c_str(), &found) == 0 ? found : name;
  };
  for (const std::string& kernel : recipe.kernels) {
    const std::string name = lowered(kernel);
    compiled.build.kernels.push_back(
        {name, parameters_in(lowered(probe_of(kernel))), resources_in_log(compiled.log, name)});
  }
  const std::string ptx = nvrtc.fetch(program, "PTX");
  for (CompiledKernel& kernel : compiled.build.kernels) read_ptx(kernel, ptx);
  for (const std::string& symbol : recipe.symbols)
    compiled.build.symbols.push_back(lowered("&" + symbol));
  compiled.binary = nvrtc.fetch(program, "CUBIN");
  if (compiled.binary.empty())
    return {{.error = "the flags give no machine code; write -arch=sm_NN, or nothing",
             .flags_refused = true}};
  return compiled;
}

}  // namespace gpudyno::tune
