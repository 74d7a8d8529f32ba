// For code that calls CUDA itself.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string_view>

#include "core/shared_library.hpp"
#include "device/device.hpp"

namespace gpudyno {

/// The part of the driver's interface that the runtime lacks: kernels by name, from any image.
struct CudaDriver {
  SharedLibrary library{{"libcuda.so.1"}, "the NVIDIA driver"};
  GPUDYNO_LOADED(cuGetErrorString);
  GPUDYNO_LOADED(cuModuleLoadData);
  GPUDYNO_LOADED(cuModuleUnload);
  GPUDYNO_LOADED(cuModuleGetFunction);
  GPUDYNO_LOADED(cuModuleGetGlobal_v2);
  GPUDYNO_LOADED(cuFuncGetAttribute);
  GPUDYNO_LOADED(cuFuncSetAttribute);
  GPUDYNO_LOADED(cuLaunchKernel);
  GPUDYNO_LOADED(cuOccupancyMaxActiveBlocksPerMultiprocessor);
};

const CudaDriver& cuda_driver();

/// Throw the Error that fits a failure. `action` is what was tried, such as "a copy".
void check_cuda(cudaError_t status, std::string_view action);
void check_cuda(CUresult status, std::string_view action);

/// Makes a device current, and the caller's again at the end of the scope.
class CudaScope {
 public:
  explicit CudaScope(int ordinal);
  explicit CudaScope(const Device& device);
  ~CudaScope();
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;

 private:
  int previous_ = 0;
  bool changed_ = false;
};

/// On the current device.
Buffer allocate_on_gpu(std::size_t bytes);

inline cudaStream_t cuda_stream(const Queue& queue) {
  return static_cast<cudaStream_t>(queue.native());
}

/// A Queue that runs on `stream` and then lets go of it.
std::unique_ptr<Queue> make_cuda_queue(int ordinal, Handle<cudaStream_t> stream);

}  // namespace gpudyno
