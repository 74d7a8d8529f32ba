// Memory operations that C++ cannot spell.
#pragma once

namespace gpudyno::spectrum::cuda {

/// Streaming data is the first to leave the caches. That costs a few percent of bandwidth, so it
/// pays only where something else has to stay in L2.
enum class Caching { normal, streaming };

template <Caching How, typename T>
__device__ __forceinline__ T load_global(const T* from) {
  return How == Caching::streaming ? __ldcs(from) : __ldg(from);
}

#if __CUDA_ARCH__ >= 800
/// A short row's warp asks for a line in several pieces. With this hint L2 fetches it in one.
template <>
__device__ __forceinline__ float2 load_global<Caching::normal>(const float2* from) {
  float2 value;
  asm("ld.global.nc.L2::256B.v2.f32 {%0, %1}, [%2];" : "=f"(value.x), "=f"(value.y) : "l"(from));
  return value;
}
#endif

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
#if __CUDA_ARCH__ >= 700
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
#else
  __threadfence();
  atomicAdd(counter, 1);
#endif
}

__device__ __forceinline__ void wait_for(const unsigned* counter, unsigned count) {
#if __CUDA_ARCH__ >= 700
  unsigned seen = 0;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  } while (seen < count);
#else
  while (*static_cast<const volatile unsigned*>(counter) < count) continue;
  __threadfence();
#endif
}

__device__ __forceinline__ float2* shared_memory() {
  extern __shared__ float2 dynamic_shared[];
  return dynamic_shared;
}

}  // namespace gpudyno::spectrum::cuda
