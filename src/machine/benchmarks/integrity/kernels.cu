// Every block does the same seeded work. Each result enters a digest at once, so that no later
// rounding can absorb a wrong bit.
#include "core/seeded.h"
#include "machine/benchmarks/integrity/ballot.hpp"

using namespace gpudyno;

struct Voter {
  u32 state;
  u32 digest = 0;

  __device__ u32 bits() {
    state = (state ^ state >> 15) * GPUDYNO_SEEDED_MIX_1 + GPUDYNO_SEEDED_STEP;
    return state;
  }
  // Numbers of moderate size, since an overflow or a NaN would hide an error.
  __device__ u32 f32_bits() { return (bits() & 0x81ffffff) | 0x3e000000; }
  __device__ float f32() { return __uint_as_float(f32_bits()); }
  __device__ double f64() { return __hiloint2double((bits() & 0x803fffff) | 0x3fc00000, bits()); }
  __device__ u32 two_f16() { return bits() & 0xbfffbfff; }
  __device__ u32 two_bf16() { return (bits() & 0x81ff81ff) | 0x3e003e00; }
  __device__ u32 four_fp8() { return bits() & 0xbfbfbfbf; }

  __device__ void add(u32 value) {
    digest = (__funnelshift_l(digest, digest, 5) ^ value) * GPUDYNO_SEEDED_MIX_2;
  }
  __device__ void add(float value) { add(__float_as_uint(value)); }
  __device__ void add(double value) {
    add(static_cast<u32>(__double2hiint(value)));
    add(static_cast<u32>(__double2loint(value)));
  }
};

namespace {

constexpr u32 steps = 192;

__device__ u32 byte_products([[maybe_unused]] u32 a, [[maybe_unused]] u32 b) {
#if __CUDA_ARCH__ >= 610
  return __dp4a(a, b, a);
#else
  return 0;
#endif
}

__device__ void scalar_step(VoteKind kind, Voter& v) {
  if (kind == vote_i32) {
    const u32 a = v.bits();
    const u32 b = v.bits();
    v.add(__umulhi(a, b) + __popc(a) + __clz(b) + __brev(a) + byte_products(a, b));
    v.add(__shfl_xor_sync(~0U, a, 7));
  } else if (kind == vote_f32) {
    v.add(fmaf(v.f32(), v.f32(), v.f32()));
    v.add(static_cast<u32>(__float2int_rn(v.f32() * 0x1p20F + v.f32())));
  } else if (kind == vote_f64) {
    v.add(fma(v.f64(), v.f64(), v.f64()));
  } else if (kind == vote_f16) {
#if __CUDA_ARCH__ >= 530
    u32 sum = v.two_f16();
    asm volatile("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(sum) : "r"(v.two_f16()), "r"(v.two_f16()));
    v.add(sum);
#endif
  } else {
    const float x = v.f32();
    v.add(__expf(x));
    v.add(__log2f(fabsf(x)));
    v.add(__sinf(x));
    v.add(__cosf(x));
    v.add(rsqrtf(fabsf(x)));
    v.add(__fdividef(1, x));
  }
}

#define GPUDYNO_MMA(shape, a, b, ...)                                                         \
  asm volatile("mma.sync.aligned." shape " {%0, %1, %2, %3}, " a ", " b ", {%0, %1, %2, %3};" \
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                               \
               : __VA_ARGS__)

__device__ void tensor_step([[maybe_unused]] VoteKind kind, [[maybe_unused]] Voter& v) {
#if __CUDA_ARCH__ >= 750
  if (kind == vote_tensor_int8) {
    u32 c[2] = {v.bits() >> 8, v.bits() >> 8};
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(c[0]), "+r"(c[1])
                 : "r"(v.bits()), "r"(v.bits()));
    for (const u32 sum : c) v.add(sum);
    return;
  }
  if (kind == vote_tensor_f64) {
#if __CUDA_ARCH__ >= 800
    double c[2] = {v.f64(), v.f64()};
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c[0]), "+d"(c[1])
                 : "d"(v.f64()), "d"(v.f64()));
    for (const double sum : c) v.add(sum);
#endif
    return;
  }
  float c[4] = {v.f32(), v.f32(), v.f32(), v.f32()};
  if (kind == vote_tensor_f16) {
    GPUDYNO_MMA("m16n8k8.row.col.f32.f16.f16.f32", "{%4, %5}", "{%6}", "r"(v.two_f16()),
                "r"(v.two_f16()), "r"(v.two_f16()));
#if __CUDA_ARCH__ >= 800
  } else if (kind == vote_tensor_bf16) {
    GPUDYNO_MMA("m16n8k8.row.col.f32.bf16.bf16.f32", "{%4, %5}", "{%6}", "r"(v.two_bf16()),
                "r"(v.two_bf16()), "r"(v.two_bf16()));
  } else if (kind == vote_tensor_tf32) {
    GPUDYNO_MMA("m16n8k4.row.col.f32.tf32.tf32.f32", "{%4, %5}", "{%6}", "r"(v.f32_bits()),
                "r"(v.f32_bits()), "r"(v.f32_bits()));
#endif
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
  } else if (kind == vote_tensor_fp8) {
    GPUDYNO_MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", "{%4, %5, %6, %7}", "{%8, %9}",
                "r"(v.four_fp8()), "r"(v.four_fp8()), "r"(v.four_fp8()), "r"(v.four_fp8()),
                "r"(v.four_fp8()), "r"(v.four_fp8()));
#endif
  } else {
    return;
  }
  for (const float sum : c) v.add(sum);
#endif
}

/// Each thread reads what another has written.
__device__ void pass_through_shared(Voter& v, u32 count) {
  extern __shared__ u32 words[];
  for (u32 i = threadIdx.x; i < count; i += vote_threads) words[i] = v.bits();
  __syncthreads();
  for (u32 i = threadIdx.x; i < count; i += vote_threads) v.add(words[count - 1 - i]);
}

}  // namespace

extern "C" __global__ void __launch_bounds__(vote_threads)
    vote(Ballot* ballots, u32 seed, u32 shared_words, u32 planted_sm) {
  __shared__ u32 digests[vote_kinds];
  u32 sm = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  if (threadIdx.x < vote_kinds) digests[threadIdx.x] = 0;
  __syncthreads();
  const long long start = clock64();

  // Work.
#pragma unroll
  for (u32 number = 0; number < vote_kinds; ++number) {
    const auto kind = static_cast<VoteKind>(number);
    Voter v{static_cast<u32>(seeded_integer(seed, number * vote_threads + threadIdx.x))};
    if (kind == vote_shared) {
      pass_through_shared(v, shared_words);
    } else {
#pragma unroll 2
      for (u32 step = 0; step < steps; ++step) {
        kind < vote_shared ? scalar_step(kind, v) : tensor_step(kind, v);
      }
    }
    if (kind == vote_tensor_f16 && sm == planted_sm && threadIdx.x == 77) v.digest ^= 1;
    atomicAdd(&digests[kind], v.digest);
  }

  // Report.
  __syncthreads();
  Ballot& ballot = ballots[blockIdx.x];
  if (threadIdx.x < vote_kinds) ballot.digests[threadIdx.x] = digests[threadIdx.x];
  if (threadIdx.x == 0) {
    ballot.sm = sm;
    ballot.cycles = static_cast<u32>(min(clock64() - start, 0xffffffffLL));
  }
}
