#include "machine/benchmarks/probes/warp/steps.hpp"

using namespace gpudyno;

namespace {

constexpr u32 whole_warp = 0xffffffffU;

__device__ u32 thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct ByInstruction {
  u32 lane = threadIdx.x % 32;

  __device__ u32 any(u32 value) const { return __any_sync(whole_warp, value < rare_value); }
  __device__ u32 all(u32 value) const { return __all_sync(whole_warp, value >= rare_value); }
  __device__ u32 ballot(u32 value) const { return __ballot_sync(whole_warp, value >> 31); }
  __device__ u32 shuffle(u32 value) const { return __shfl_sync(whole_warp, value, lane + 1); }
};

struct ThroughShared {
  u32 lane = threadIdx.x % 32;
  u32* slots;
  u32 turn = 0;

  __device__ ThroughShared() {
    __shared__ __align__(16) u32 of_block[256];
    slots = of_block + (threadIdx.x - lane);
    slots[lane] = 0;
  }

  /// A yes is the number of the turn, so the slot needs no clearing.
  __device__ u32 any(u32 value) {
    ++turn;
    __syncwarp();
    if (value < rare_value) slots[0] = turn;
    __syncwarp();
    return slots[0] == turn;
  }

  __device__ u32 all(u32 value) { return 1 - any(value); }

  /// A byte a lane. One multiplication gathers the bits of eight in its top byte.
  __device__ u32 ballot(u32 value) const {
    __syncwarp();
    reinterpret_cast<unsigned char*>(slots)[lane] = value >> 31;
    __syncwarp();
    const uint4 low = reinterpret_cast<const uint4*>(slots)[0];
    const uint4 high = reinterpret_cast<const uint4*>(slots)[1];
    const auto byte = [](u32 first, u32 second) { return (first + 16 * second) * 0x01020408U; };
    return __byte_perm(__byte_perm(byte(low.x, low.y), byte(low.z, low.w), 0x73),
                       __byte_perm(byte(high.x, high.y), byte(high.z, high.w), 0x73), 0x5410);
  }

  __device__ u32 shuffle(u32 value) const {
    __syncwarp();
    slots[lane] = value;
    __syncwarp();
    return slots[(lane + 1) % 32];
  }
};

/// Each path is code of its own.
template <u32 path>
__device__ float follow_path(u32 chosen, float x, u32 rounds) {
  if constexpr (path < 31) {
    if (chosen != path) return follow_path<path + 1>(chosen, x, rounds);
  }
#pragma unroll 1
  for (u32 round = 0; round < rounds; ++round) {
#pragma unroll
    for (u32 step = 0; step < warp_steps_a_round; ++step) x = fmaf(x, x, constant_of_path(path));
  }
  return x;
}

}  // namespace

#define WARP_KERNEL(question, from_neighbour, variant, Way)                \
  extern "C" __global__ void question##_##variant(u32* ends, u32 rounds) { \
    Way way;                                                               \
    u32 value = first_value_of(thread_number());                           \
    _Pragma("unroll 1") for (u32 round = 0; round < rounds; ++round) {     \
      _Pragma("unroll") for (u32 i = 0; i < warp_steps_a_round; ++i) {     \
        value = next_value(value, way.question(value), from_neighbour);    \
      }                                                                    \
    }                                                                      \
    ends[thread_number()] = value;                                         \
  }
#define WARP_KERNELS(question, from_neighbour)                      \
  WARP_KERNEL(question, from_neighbour, instruction, ByInstruction) \
  WARP_KERNEL(question, from_neighbour, shared, ThroughShared)

WARP_KERNELS(any, false)
WARP_KERNELS(all, false)
WARP_KERNELS(ballot, false)
WARP_KERNELS(shuffle, true)

/// `together` neighbouring threads take the same of the `paths`.
extern "C" __global__ void diverge(float* ends, u32 rounds, u32 paths, u32 together) {
  const u32 path = thread_number() / together % paths;
  ends[thread_number()] = follow_path<0>(path, first_float_of(path), rounds);
}
