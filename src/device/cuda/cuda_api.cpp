#include "device/cuda/cuda_api.hpp"

#include "core/format.hpp"
#include "core/units.hpp"
#include "device/devices.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

/// The driver and the runtime number these errors alike.
[[noreturn]] void throw_cuda_error(int status, std::string_view action, const char* cause) {
  const std::string message = formatted("{} failed: {}", action, cause);
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw Error(Error::Kind::out_of_memory, message);
    case cudaErrorLaunchOutOfResources:
      throw Error(Error::Kind::unsupported, message);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      throw Error(Error::Kind::unavailable,
                  message +
                      ". This build has no machine code for the GPU: delete build/ and "
                      "build again on this machine, or with CUDAARCHS naming the GPU");
    case cudaErrorDevicesUnavailable:
      throw Error(Error::Kind::unavailable,
                  message + ". Another process may hold the GPU in exclusive mode");
    default:
      throw Error(Error::Kind::failure, message);
  }
}

}  // namespace

const CudaDriver& cuda_driver() {
  static const CudaDriver driver;
  return driver;
}

void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next check of a launch would report this error again.
  throw_cuda_error(status, action, cudaGetErrorString(status));
}

void check_cuda(CUresult status, std::string_view action) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  cuda_driver().cuGetErrorString(status, &cause);
  throw_cuda_error(status, action, cause != nullptr ? cause : "unknown error");
}

Buffer allocate_on_gpu(std::size_t bytes) {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "asking for the current device");
  // Freeing on a thread with no context would create one on GPU 0.
  const auto release = [ordinal](void* memory) {
    try {
      const CudaScope scope(ordinal);
      cudaFree(memory);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost context took its memory along
    }
  };
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), "allocating " + format_bytes(bytes) + " on the GPU");
  return {{memory, release}, bytes};
}

CudaScope::CudaScope(int ordinal) {
  check_cuda(cudaGetDevice(&previous_), "asking for the current device");
  // Setting a device creates its context. A thread that has none current has no device to restore.
  static auto* const current_context =
      cuda_driver().library.get<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  check_cuda(current_context(&context), "asking for the current context");
  if (context != nullptr && previous_ == ordinal) return;
  check_cuda(cudaSetDevice(ordinal), "opening the GPU");
  changed_ = context != nullptr;
}

CudaScope::CudaScope(const Device& device) : CudaScope(device_ordinal(device.spec())) {}

CudaScope::~CudaScope() {
  if (changed_) cudaSetDevice(previous_);
}

}  // namespace gpudyno
