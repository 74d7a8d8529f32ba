// Every kernel leaves the sum of the bits of a thread's values.
#include "machine/benchmarks/probes/registers/streams.hpp"

using namespace gpudyno;

namespace {

__device__ u32 thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <u32 values>
__device__ void keep_live(u32* ends, u32 rounds, const float* inputs) {
  static_assert(values + distinct_values <= register_inputs);
  float x[values];
#pragma unroll
  for (u32 i = 0; i < values; ++i) x[i] = inputs[thread_number() % distinct_values + i];
#pragma unroll 1
  for (u32 round = 0; round < rounds; ++round) {
#pragma unroll
    for (u32 i = 0; i < values * steps_of_values(values); ++i) {
      x[i % values] = fmaf(x[i % values], x[i % values], chaotic_addend);
    }
  }
  u32 sum = 0;
#pragma unroll
  for (u32 i = 0; i < values; ++i) sum += bits_of_float(x[i]);
  ends[thread_number()] = sum;
}

/// Three independent streams of instructions, each of which may be left out.
template <bool fma, bool multiply, bool integer>
__device__ void mix(u32* ends, u32 rounds, const float* inputs) {
  float x[mixed_values];
  float y[mixed_values];
  u32 a[mixed_values];
  u32 b[mixed_values];
#pragma unroll
  for (u32 i = 0; i < mixed_values; ++i) {
    x[i] = y[i] = inputs[thread_number() % distinct_values + i];
    a[i] = b[i] = bits_of_float(x[i]);
  }
#pragma unroll 1
  for (u32 round = 0; round < rounds; ++round) {
#pragma unroll
    for (u32 step = 0; step < mixed_steps; ++step) {
#pragma unroll
      for (u32 i = 0; i < mixed_values; ++i) {
        if (fma) x[i] = fmaf(x[i], x[i], chaotic_addend);
        if (multiply) y[i] *= gentle_factor;
        if (integer && step % 2 == 0) two_integer_steps(a[i], b[i]);
      }
    }
  }
  u32 sum = 0;
#pragma unroll
  for (u32 i = 0; i < mixed_values; ++i) sum += bits_of_float(x[i]) + bits_of_float(y[i]) + b[i];
  ends[thread_number()] = sum;
}

}  // namespace

#define REGISTER_KERNEL(name, ...)                                              \
  extern "C" __global__ void name(u32* ends, u32 rounds, const float* inputs) { \
    __VA_ARGS__(ends, rounds, inputs);                                          \
  }
// Four blocks of 256 threads leave each thread 64 registers.
#define LIVE_KERNELS(values)                        \
  REGISTER_KERNEL(free_##values, keep_live<values>) \
  REGISTER_KERNEL(__launch_bounds__(256, 4) capped_##values, keep_live<values>)

REGISTER_KERNEL(free_1, keep_live<1>)
REGISTER_KERNEL(free_2, keep_live<2>)
REGISTER_KERNEL(free_4, keep_live<4>)
LIVE_KERNELS(8)
LIVE_KERNELS(48)
LIVE_KERNELS(72)
LIVE_KERNELS(112)
LIVE_KERNELS(224)
LIVE_KERNELS(288)

REGISTER_KERNEL(mix_100, mix<true, false, false>)
REGISTER_KERNEL(mix_010, mix<false, true, false>)
REGISTER_KERNEL(mix_001, mix<false, false, true>)
REGISTER_KERNEL(mix_110, mix<true, true, false>)
REGISTER_KERNEL(mix_101, mix<true, false, true>)
