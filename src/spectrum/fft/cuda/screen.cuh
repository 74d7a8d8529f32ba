// The local detector's screen, on powers that threads hold in registers.
#pragma once

#include "spectrum/fft/cuda/search.cuh"
#include "spectrum/fft/screen.hpp"

namespace gpudyno::spectrum::cuda {

/// These two give each group of `Lanes` neighbouring lanes its common result.
template <int Lanes>
__device__ __forceinline__ unsigned largest_of_lanes(unsigned mine) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2)
    mine = max(mine, __shfl_xor_sync(~0U, mine, distance));
  return mine;
}

template <int Lanes, typename T>
__device__ __forceinline__ T total_of_lanes(T mine) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2)
    mine += __shfl_xor_sync(~0U, mine, distance);
  return mine;
}

#if __CUDA_ARCH__ >= 800
template <>
__device__ __forceinline__ unsigned largest_of_lanes<32>(unsigned mine) {
  return __reduce_max_sync(~0U, mine);
}

template <>
__device__ __forceinline__ unsigned total_of_lanes<32>(unsigned mine) {
  return __reduce_add_sync(~0U, mine);
}
#endif

/// The place of the `best` of the values. Raises `second` to the largest of the others.
template <int Count>
__device__ __forceinline__ unsigned place_of_best(const float (&values)[Count], float best,
                                                  float& second) {
  unsigned place = 0;
  float before = values[0];
#pragma unroll
  for (int i = 1; i < Count; ++i) {
    place = values[i] == best ? i : place;
    second = fmaxf(second, fminf(before, values[i]));
    before = fmaxf(before, values[i]);
  }
  return place;
}

/// The largest of each `Each` values that lie `Within` apart; the groups start `Between` apart.
template <int Groups, int Between, int Each, int Within>
__device__ __forceinline__ void take_maxima(float (&maxima)[Groups], const float* values) {
#pragma unroll
  for (int group = 0; group < Groups; ++group) {
    maxima[group] = values[group * Between];
#pragma unroll
    for (int i = 1; i < Each; ++i)
      maxima[group] = fmaxf(maxima[group], values[group * Between + i * Within]);
  }
}

/// Of the weighted bins position + i * Step in `Lanes` neighbouring lanes, but those whose bit is
/// set in `mask`. Calls report(peaks) in one of the lanes.
template <int Lanes, int P, int Step, typename Report>
__device__ __forceinline__ void peaks_of_lanes(float (&power)[P], unsigned position, unsigned mask,
                                               const Screen& screen, Report report) {
  if (mask & 1) power[0] = 0;
  if (mask > 1) {
#pragma unroll
    for (int i = 1; i < P; ++i) power[i] = mask >> i & 1 ? 0 : power[i];
  }
  // Seen as a grid, the powers have their second best in another line or column than their best.
  constexpr int lines = P >= 16 ? 4 : 1;
  constexpr int columns = P / lines;
  float of_line[lines];
  take_maxima<lines, columns, columns, 1>(of_line, power);
  float best = of_line[0];
#pragma unroll
  for (int i = 1; i < lines; ++i) best = fmaxf(best, of_line[i]);
  unsigned logs = 0;
#pragma unroll
  for (int i = 0; i < P; i += 2)
    logs += (__float_as_uint(power[i]) + __float_as_uint(power[i + 1])) >> log_shift;
  // With its lane in the lowest bits, exactly one lane holds the largest.
  const unsigned mine = (__float_as_uint(best) & ~(Lanes - 1U)) | threadIdx.x % Lanes;
  const unsigned largest = largest_of_lanes<Lanes>(mine);
  Peaks peaks{.best = best,
              .second = __uint_as_float(largest_of_lanes<Lanes>(mine == largest ? 0 : mine)),
              .sum = total_of_lanes<Lanes>(pairwise_sum(power)),
              .logs = static_cast<float>(total_of_lanes<Lanes>(logs))};
  if (mine != largest) return;

  // Most warps hold only noise, and are spared the search for their best bin.
  if (best * (Lanes * P) > screen.bar * (peaks.sum - best)) {
    float of_column[columns];
    take_maxima<columns, 1, lines, columns>(of_column, power);
    const unsigned index = place_of_best(of_line, best, peaks.second) * columns +
                           place_of_best(of_column, best, peaks.second);
    peaks.bin = position + index * Step;
  } else {
    peaks.second = best;
  }
  report(peaks);
}

template <int Lanes>
__device__ __forceinline__ Peaks joined_across_lanes(Peaks mine) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2) {
    const auto other = [&](auto value) { return __shfl_xor_sync(~0U, value, distance); };
    mine = join_peaks(mine, {other(mine.best), other(mine.second), other(mine.bin), other(mine.sum),
                             other(mine.logs)});
  }
  return mine;
}

/// The same for `Threads` threads, which are part of a warp or else the whole block, and which hold
/// raw powers of row `item` of a transform of length N. A block must meet at a barrier before it
/// calls this again.
template <int N, int Threads, int P, int Step, typename Report>
__device__ __forceinline__ void screen_bins(float (&power)[P], unsigned position, unsigned mask,
                                            const Screen& screen, unsigned item, Report report) {
  constexpr unsigned shift = cell_shift(N);
  static_assert(Step % (1 << shift) == 0, "a thread's cells lie evenly apart");
  const float* weights = screen.weights_of(item) + (position >> shift);
#pragma unroll
  for (int i = 0; i < P; ++i) power[i] *= __ldg(weights + i * (Step >> shift));

  if constexpr (Threads <= 32) {
    peaks_of_lanes<Threads, P, Step>(power, position, mask, screen, report);
  } else {
    constexpr int warps = Threads / 32;
    __shared__ Peaks of_warp[warps];
    peaks_of_lanes<32, P, Step>(power, position, mask, screen,
                                [&](const Peaks& peaks) { of_warp[threadIdx.x / 32] = peaks; });
    __syncthreads();
    if (threadIdx.x >= 32) return;
    const Peaks all = joined_across_lanes<warps>(of_warp[threadIdx.x % warps]);
    if (threadIdx.x == 0) report(all);
  }
}

}  // namespace gpudyno::spectrum::cuda
