#include "device/cuda_libraries.hpp"

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

constexpr int newest_cuda = 13;
constexpr int oldest_cuda = 11;

struct LibraryNames {
  const char* file;
  const char* package;
  /// The end of the file's name, from the newest release to the oldest.
  std::array<const char*, newest_cuda - oldest_cuda + 1> versions;
};

const LibraryNames& names_of(CudaLibrary library) {
  static constexpr std::array<LibraryNames, 4> all{{
      {"libnvrtc.so", "cuda-nvrtc", {"13", "12", "11.2"}},
      {"libcublas.so", "libcublas", {"13", "12", "11"}},
      {"libcufft.so", "libcufft", {"12", "11", "10"}},
      {"libcublasLt.so", "libcublas", {"13", "12", "11"}},
  }};
  return all.at(static_cast<std::size_t>(library));
}

/// CUDA 13 dropped all before Turing. No driver runs the code of a later major release.
int newest_usable_cuda(std::string_view architecture, std::optional<int> driver) {
  const int for_gpu = compute_capability(architecture).value_or(75) < 75 ? 12 : newest_cuda;
  return std::max(oldest_cuda, std::min(for_gpu, driver.value_or(newest_cuda)));
}

/// Starts nothing.
std::optional<int> cuda_of_driver() {
  try {
    int version = 0;
    SharedLibrary({"libcuda.so.1"}, "").get<int(int*)>("cuDriverGetVersion")(&version);
    return version > 0 ? std::optional(version / 1000) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::string> cuda_library_files(CudaLibrary library, std::string_view architecture,
                                            std::optional<int> driver) {
  const LibraryNames& names = names_of(library);
  const int newest = newest_usable_cuda(architecture, driver);
  std::vector<std::string> files;
  for (int release = newest; release >= oldest_cuda; --release) {
    const std::string file =
        formatted("{}.{}", names.file, names.versions.at(newest_cuda - release));
    files.insert(files.end(), {file, "/usr/local/cuda/lib64/" + file,
                               formatted("/usr/local/cuda-{}/lib64/{}", release, file)});
  }
  // The bare name may stand for any release, so it is safe only where the newest is.
  if (newest == newest_cuda) {
    files.insert(files.end(), {names.file, formatted("/usr/local/cuda/lib64/{}", names.file)});
  }
  return files;
}

SharedLibrary load_cuda_library(CudaLibrary library, std::string_view architecture) {
  const std::optional<int> driver = cuda_of_driver();
  const int newest = newest_usable_cuda(architecture, driver);
  std::string package = formatted("the CUDA toolkit (the package {})", names_of(library).package);
  if (newest < newest_cuda) {
    package +=
        formatted(". This {} needs that of CUDA {}", driver == newest ? "driver" : "GPU", newest);
  }
  return {cuda_library_files(library, architecture, driver), package};
}

}  // namespace gpudyno
