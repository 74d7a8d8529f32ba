// Each `sharers` neighbouring threads work on one cell. The compiler cannot see that they do, so
// it does not merge a warp's operations into one.
#include <type_traits>

#include "machine/benchmarks/probes/atomics/operands.hpp"

using namespace gpudyno;

namespace {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <typename To, typename From>
__device__ To recast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <typename T>
struct Add {
  T addend;
  u64 tally = 0;

  __device__ explicit Add(u32 thread)
      : addend(addend_of(thread, std::is_signed_v<T>, std::is_integral_v<T> && sizeof(T) == 8)) {}
  __device__ void step(T* cell) {
    if constexpr (std::is_same_v<T, i64> || std::is_same_v<T, u64>) {
      atomicAdd(reinterpret_cast<BitsOf<T>*>(cell), static_cast<BitsOf<T>>(addend));
    } else {
      atomicAdd(cell, addend);
    }
  }
};

/// Tallies the bits that come back.
template <typename T>
struct Exchange {
  BitsOf<T> token;
  BitsOf<T> tally = 0;

  __device__ explicit Exchange(u32 thread) : token(first_token_of(thread)) {}
  __device__ void step(T* cell) {
    tally += atomicExch(reinterpret_cast<BitsOf<T>*>(cell), token++);
  }
};

/// Tries to add one, and tallies the tries that succeed.
template <typename T>
struct CompareAndSwap {
  BitsOf<T> guess = 0;
  u32 tally = 0;

  __device__ explicit CompareAndSwap(u32) {}
  __device__ void step(T* cell) {
    const auto next = recast<BitsOf<T>>(recast<T>(guess) + 1);
    const BitsOf<T> seen = atomicCAS(reinterpret_cast<BitsOf<T>*>(cell), guess, next);
    tally += seen == guess ? 1 : 0;
    guess = seen == guess ? next : seen;
  }
};

template <typename Operation, typename T>
__device__ void hammer(T* cell, u64* tallies, u32 thread, u32 rounds) {
  Operation operation(thread);
#pragma unroll 1
  for (u32 round = 0; round < rounds; ++round) {
#pragma unroll
    for (u32 i = 0; i < atomics_a_round; ++i) operation.step(cell);
  }
  tallies[thread] = operation.tally;
}

template <typename Operation, typename T>
__device__ void in_global(T* cells, u64* tallies, u32 sharers, u32 rounds) {
  const u32 thread = blockIdx.x * atomic_block_threads + threadIdx.x;
  hammer<Operation>(cells + thread / sharers, tallies, thread, rounds);
}

template <typename Operation, typename T>
__device__ void in_shared(T* cells, u64* tallies, u32 sharers, u32 rounds) {
  __shared__ T own[atomic_block_threads];
  const u32 thread = blockIdx.x * atomic_block_threads + threadIdx.x;
  own[threadIdx.x] = 0;
  __syncthreads();
  hammer<Operation>(own + threadIdx.x / sharers, tallies, thread, rounds);
  __syncthreads();
  if (threadIdx.x % sharers == 0) cells[thread / sharers] = own[threadIdx.x / sharers];
}

}  // namespace

#define ATOMIC_KERNEL(space, name, Operation, type, T)                                    \
  extern "C" __global__ void space##_##name##_##type(T* cells, u64* tallies, u32 sharers, \
                                                     u32 rounds) {                        \
    in_##space<Operation<T>>(cells, tallies, sharers, rounds);                            \
  }
#define ATOMIC_KERNELS_IN(space, type, T)           \
  ATOMIC_KERNEL(space, add, Add, type, T)           \
  ATOMIC_KERNEL(space, exchange, Exchange, type, T) \
  ATOMIC_KERNEL(space, cas, CompareAndSwap, type, T)
#define ATOMIC_KERNELS(type, T) \
  ATOMIC_KERNELS_IN(global, type, T) ATOMIC_KERNELS_IN(shared, type, T)

ATOMIC_KERNELS(i32, i32)
ATOMIC_KERNELS(u32, u32)
ATOMIC_KERNELS(f32, float)
ATOMIC_KERNELS(i64, i64)
ATOMIC_KERNELS(u64, u64)
#if __CUDA_ARCH__ >= 600
ATOMIC_KERNELS(f64, double)
#endif
