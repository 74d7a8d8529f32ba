#include <map>
#include <mutex>

#include "device/cuda/linked_kernels.hpp"
#include "spectrum/fft/cuda/l2_halves.hpp"
#include "spectrum/fft/cuda/ptx.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

/// `cycles` has a zero for each SM, and one more for the atomics.
__global__ void time_atomics(unsigned* cycles) {
  unsigned least = ~0U;
  for (int sample = 0; sample < 16; ++sample) {
    pause_for(4000 + 37 * blockIdx.x);  // Keeps the blocks out of each other's way.
    const long long start = clock64();
    if (atomicAdd(cycles + L2Halves::most_sms, 0) == 0)
      least = min(least, static_cast<unsigned>(clock64() - start));
  }
  cycles[sm_number() % L2Halves::most_sms] = least;
}

L2Halves measure_halves() {
  std::vector<unsigned> cycles(L2Halves::most_sms + 1);
  const GpuArray<unsigned> on_gpu(cycles);
  launch_linked(reinterpret_cast<const void*>(&time_atomics),
                gpu_attribute(cudaDevAttrMultiProcessorCount), 1, 0, on_gpu.data(),
                cudaStreamPerThread);
  check_cuda(cudaMemcpyAsync(cycles.data(), on_gpu.data(), cycles.size() * sizeof(unsigned),
                             cudaMemcpyDeviceToHost, cudaStreamPerThread),
             "probing the L2 cache");
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "probing the L2 cache");
  return halves_by_latency(cycles);
}

}  // namespace

L2Halves l2_halves() {
  // The A100 was the first with such a cache.
  if (gpu_attribute(cudaDevAttrComputeCapabilityMajor) < 8) return {};
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "asking for the current device");
  static std::map<int, L2Halves> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!known.contains(ordinal)) known[ordinal] = measure_halves();
  return known[ordinal];
}

}  // namespace gpudyno::spectrum::cuda
