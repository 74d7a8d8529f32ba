#include "spectrum/fft/cuda/runtime.hpp"

#include <string>

#include "device/devices.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno::spectrum::cuda {
namespace {

int current_gpu() {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "asking for the current device");
  return ordinal;
}

}  // namespace

void require_gpu(int ordinal) {
  int gpus = 0;
  // Opening the device is slower than counting, but its error says what is wrong.
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || ordinal >= gpus)
    open_device("cuda:" + std::to_string(ordinal));
}

Handle<void*> allocate_on_gpu(std::size_t bytes) {
  if (bytes == 0) return {};
  const auto release = [ordinal = current_gpu()](void* memory) {
    try {
      const CudaScope scope(ordinal);
      cudaFree(memory);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost context took its memory along
    }
  };
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), "allocating a spectrum plan's memory");
  return {memory, release};
}

void upload_now(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
             "uploading a table");
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "uploading a table");
}

unsigned gpu_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, current_gpu()), "asking about the GPU");
  return static_cast<unsigned>(value);
}

}  // namespace gpudyno::spectrum::cuda
