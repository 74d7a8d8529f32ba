// Memory and launches on the current CUDA device.
#pragma once

#include <cstddef>
#include <vector>

#include "core/handle.hpp"
#include "device/cuda/cuda_api.hpp"

namespace gpudyno::spectrum::cuda {

/// Throws an Error that says why there is no such GPU.
void require_gpu(int ordinal);

Handle<void*> allocate_on_gpu(std::size_t bytes);
/// Has arrived when it returns, whatever stream is used next.
void upload_now(void* to, const void* from, std::size_t bytes);
unsigned gpu_attribute(cudaDeviceAttr attribute);

template <typename T>
class GpuArray {
 public:
  explicit GpuArray(std::size_t count) : memory_(allocate_on_gpu(count * sizeof(T))) {}
  explicit GpuArray(const std::vector<T>& values) : GpuArray(values.size()) {
    upload_now(data(), values.data(), values.size() * sizeof(T));
  }

  /// Null if empty.
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  Handle<void*> memory_;
};

constexpr std::size_t divide_up(std::size_t count, std::size_t each) {
  return (count + each - 1) / each;
}

/// The kernel takes `job` as its only argument.
template <typename Argument>
void launch(const void* kernel, std::size_t blocks, unsigned threads, std::size_t shared_bytes,
            Argument job, cudaStream_t stream) {
  void* argument = &job;
  check_cuda(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(threads), &argument,
                              shared_bytes, stream),
             "launching a spectrum kernel");
}

/// At least `threads` threads, in blocks of any convenient size.
template <typename Argument>
void launch_flat(const void* kernel, std::size_t threads, const Argument& job,
                 cudaStream_t stream) {
  constexpr unsigned block = 128;
  launch(kernel, divide_up(threads, block), block, 0, job, stream);
}

}  // namespace gpudyno::spectrum::cuda
