// Memory operations that C++ cannot spell.
#pragma once

#include <cstdint>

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

/// These three pass a value on through L2: it stays there from its store to its load, if it `Fits`.
/// One that may not fit is discarded once it has been read, so that it is never written back.
template <bool Fits>
__device__ __forceinline__ void store_for_later(float2* to, float2 value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Fits) {
    std::uint64_t policy = 0;
    asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy));
    asm volatile("st.global.cg.L2::cache_hint.v2.f32 [%0], {%1, %2}, %3;" ::"l"(to), "f"(value.x),
                 "f"(value.y), "l"(policy)
                 : "memory");
  } else {
    __stcg(to, value);
  }
#else
  __stcg(to, value);
#endif
}

__device__ __forceinline__ float2 load_for_last_time(const float2* from) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  float2 value;
  asm volatile("ld.global.cg.L2::cache_hint.v2.f32 {%0, %1}, [%2], %3;"
               : "=f"(value.x), "=f"(value.y)
               : "l"(from), "l"(policy)
               : "memory");
  return value;
#else
  return __ldcg(from);
#endif
}

__device__ __forceinline__ void discard_line([[maybe_unused]] const void* line) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(line) : "memory");
#endif
}

__device__ __forceinline__ unsigned sm_number() {
  unsigned number = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

__device__ __forceinline__ void pause_for(unsigned cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__device__ __forceinline__ float2* shared_memory() {
  extern __shared__ float2 dynamic_shared[];
  return dynamic_shared;
}

}  // namespace gpudyno::spectrum::cuda
