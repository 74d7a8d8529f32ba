// For kernels that are linked into the program, and so are launched by their address: their arrays
// and launches, on the current CUDA device.
#pragma once

#include <cstddef>
#include <vector>

#include "device/cuda/cuda_api.hpp"

namespace gpudyno {

inline unsigned gpu_attribute(cudaDeviceAttr attribute) {
  int ordinal = 0;
  int value = 0;
  check_cuda(cudaGetDevice(&ordinal), "asking for the current device");
  check_cuda(cudaDeviceGetAttribute(&value, attribute, ordinal), "asking about the GPU");
  return static_cast<unsigned>(value);
}

template <typename T>
class GpuArray {
 public:
  explicit GpuArray(std::size_t count)
      : memory_(count == 0 ? Buffer() : allocate_on_gpu(count * sizeof(T))) {}
  /// The values have arrived when it returns, whatever stream is used next.
  explicit GpuArray(const std::vector<T>& values) : GpuArray(values.size()) {
    if (values.empty()) return;
    check_cuda(cudaMemcpyAsync(data(), values.data(), memory_.bytes(), cudaMemcpyHostToDevice,
                               cudaStreamPerThread),
               "uploading a table");
    check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "uploading a table");
  }

  /// Null if empty.
  [[nodiscard]] T* data() const { return memory_.span().template pointer<T>(); }

 private:
  Buffer memory_;
};

/// The kernel takes `job` as its only argument.
template <typename T>
void launch_linked(const void* kernel, std::size_t blocks, unsigned threads,
                   std::size_t shared_bytes, T job, cudaStream_t stream) {
  void* argument = &job;
  check_cuda(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(threads), &argument,
                              shared_bytes, stream),
             "a launch");
}

/// At least `threads` threads, in blocks of any convenient size.
template <typename T>
void launch_flat(const void* kernel, std::size_t threads, const T& job, cudaStream_t stream) {
  constexpr unsigned block = 128;
  launch_linked(kernel, (threads + block - 1) / block, block, 0, job, stream);
}

}  // namespace gpudyno
