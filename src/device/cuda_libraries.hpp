// Finding the toolkit's libraries. Several releases may be installed, and the newest that loads
// need not be one that works.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/shared_library.hpp"

namespace gpudyno {

enum class CudaLibrary : std::uint8_t { nvrtc, cublas, cufft, cublas_lt };

/// The files to try, best first. `architecture` is such as "sm_70", and `driver` the major release
/// of CUDA that the driver serves, if there is a driver.
std::vector<std::string> cuda_library_files(CudaLibrary library, std::string_view architecture,
                                            std::optional<int> driver);

/// The newest release that this architecture and the installed driver can use. Throws an
/// unavailable Error that names the package, and the release if an older one is needed.
SharedLibrary load_cuda_library(CudaLibrary library, std::string_view architecture);

/// The same, once for each architecture. `Api` is a struct whose first member is the library, and
/// whose others take their functions from it.
template <typename Api>
const Api& loaded_for(CudaLibrary library, const std::string& architecture) {
  static std::mutex mutex;
  static std::map<std::string, Api> loaded;
  const std::scoped_lock lock(mutex);
  if (!loaded.contains(architecture)) {
    loaded.emplace(architecture, Api{load_cuda_library(library, architecture)});
  }
  return loaded.at(architecture);
}

}  // namespace gpudyno
