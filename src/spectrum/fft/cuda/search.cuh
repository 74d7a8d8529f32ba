// The search phase: the strongest bins and the total of powers that threads hold in registers.
// Every sum has a fixed order, so the same input always gives the same spikes.
#pragma once

#include <cfloat>

#include "spectrum/fft/cuda/kernels.hpp"

namespace gpudyno::spectrum::cuda {

struct Summary {
  BinKey leader;
  float sum;
};

/// Gives each group of `Lanes` neighbouring lanes its common summary.
template <int Lanes>
__device__ __forceinline__ Summary across_lanes(Summary mine) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2) {
    mine.leader = max(mine.leader, __shfl_xor_sync(~0U, mine.leader, distance));
    mine.sum += __shfl_xor_sync(~0U, mine.sum, distance);
  }
  return mine;
}

/// The same for `Threads` threads: part of a warp, or else the whole block.
template <int Threads>
__device__ __forceinline__ Summary across_threads(Summary mine, unsigned round) {
  if constexpr (Threads <= 32) {
    return across_lanes<Threads>(mine);
  } else {
    constexpr int warps = Threads / 32;
    __shared__ Summary of_warp[2][warps];  // Rounds alternate, which saves a second barrier.
    mine = across_lanes<32>(mine);
    if (threadIdx.x % 32 == 0) of_warp[round % 2][threadIdx.x / 32] = mine;
    __syncthreads();
    return across_lanes<warps>(of_warp[round % 2][threadIdx.x % warps]);
  }
}

template <int P, int Count = P, int First = 0>
__device__ __forceinline__ float pairwise_sum(const float (&values)[P]) {
  if constexpr (Count == 1) {
    return values[First];
  } else {
    return pairwise_sum<P, Count / 2, First>(values) +
           pairwise_sum<P, Count / 2, First + Count / 2>(values);
  }
}

/// Calls report(slot, summary) in all `Threads` threads for each of the `slots` strongest bins. A
/// thread holds bins position + i * Step, and leaves out those whose bit is set in `mask`.
template <int Threads, int P, int Step, typename Report>
__device__ __forceinline__ void search(float (&power)[P], unsigned position, unsigned mask,
                                       unsigned slots, Report report) {
  const float sum = pairwise_sum(power);
#pragma unroll 1
  for (unsigned slot = 0; slot < slots; ++slot) {
    if (mask & 1) power[0] = 0;
    if (mask > 1) {
#pragma unroll
      for (int i = 1; i < P; ++i) power[i] = mask >> i & 1 ? 0 : power[i];
    }
    float best = power[0];
#pragma unroll
    for (int i = 1; i < P; ++i) best = fmaxf(best, power[i]);
    unsigned index = P - 1;
#pragma unroll
    for (int i = P - 2; i >= 0; --i) index = power[i] == best ? i : index;
    const BinKey mine = BinKey{__float_as_uint(best)} << 32 | ~(position + index * Step);
    const Summary all = across_threads<Threads>({mine, sum}, slot);
    report(slot, all);
    mask = all.leader == mine ? 1U << index : 0;
  }
}

/// Leaves a tile's results for merge_tiles.
template <int Threads, int P, int Step>
__device__ __forceinline__ void search_tile(float (&power)[P], unsigned position, unsigned mask,
                                            const Sink& sink, unsigned tile) {
  search<Threads, P, Step>(power, position, mask, sink.slots, [&](unsigned slot, Summary all) {
    if (threadIdx.x % Threads != 0) return;
    sink.tile_leaders[tile * sink.slots + slot] = all.leader;
    sink.tile_sums[tile] = all.sum;
  });
}

__device__ __forceinline__ Spike judge(Summary row, const Sink& sink) {
  if (!(row.sum <= FLT_MAX)) return {0, __uint_as_float(0x7FC00000)};
  const float power = __uint_as_float(static_cast<unsigned>(row.leader >> 32));
  const float ratio = power > 0 ? power / row.sum * static_cast<float>(sink.length) : 0;
  return ratio > sink.threshold ? Spike{~static_cast<unsigned>(row.leader), ratio} : Spike{};
}

}  // namespace gpudyno::spectrum::cuda
