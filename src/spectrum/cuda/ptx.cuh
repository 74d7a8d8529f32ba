// Memory operations that C++ cannot spell. All exist from compute capability 7.0 on.
#pragma once

namespace gpudyno::spectrum::cuda {

/// Streaming data is the first to leave the caches. That costs a few percent of bandwidth, so it
/// pays only where something else has to stay in L2.
enum class Caching { normal, streaming };

template <Caching How, typename T>
__device__ __forceinline__ T load_global(const T* from) {
  return How == Caching::streaming ? __ldcs(from) : __ldg(from);
}

template <Caching How>
__device__ __forceinline__ void store_global(float* to, float value) {
  if constexpr (How == Caching::streaming) {
    __stcs(to, value);
  } else {
    __stwb(to, value);
  }
}

__device__ __forceinline__ void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Counts one, after all that this block did before its last barrier has become visible.
__device__ __forceinline__ void publish(unsigned* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

__device__ __forceinline__ void wait_for(const unsigned* counter, unsigned count) {
  unsigned seen = 0;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  } while (seen < count);
}

__device__ __forceinline__ float2* shared_memory() {
  extern __shared__ float2 dynamic_shared[];
  return dynamic_shared;
}

}  // namespace gpudyno::spectrum::cuda
