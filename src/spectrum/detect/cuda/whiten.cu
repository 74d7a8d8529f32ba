// Whitening. Its transforms must keep their phases and their order, and take a small share of a
// sweep's time, so each is three plain passes of 32 points a thread that meet in L2.
#include "spectrum/detect/cuda/sweep_kernels.hpp"
#include "spectrum/fft/cuda/fft.cuh"
#include "spectrum/fft/cuda/load.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

constexpr int points = 32;
constexpr int chunk_length = whiten_threads * points;
constexpr int band = chunk_length / 4;

/// The inverse is the forward transform between two conjugations.
template <int Done, bool Inverse>
__global__ void __launch_bounds__(128) whiten_pass(const WhitenJob job) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned first = thread / whiten_threads * chunk_length;
  const int t = thread % whiten_threads;

  // Load.
  float2 v[points];
  if constexpr (Done == 1 && !Inverse) {
    load_samples<Caching::normal, points, whiten_threads>(v, job.source, thread / whiten_threads,
                                                          t);
#pragma unroll
    for (int i = 0; i < points; ++i) v[i] = isfinite(v[i].x) && isfinite(v[i].y) ? v[i] : float2{};
  } else {
#pragma unroll
    for (int i = 0; i < points; ++i) v[i] = job.from[first + t + i * whiten_threads];
  }
  if constexpr (Done == 1 && Inverse) {
#pragma unroll
    for (int i = 0; i < points; ++i) {
      const int place = t + (i ^ points / 2) * whiten_threads;
      const float gain = job.gains[first + min(max(place - band / 2 + 1, 0), chunk_length - band)];
      v[i] = {v[i].x * gain, -v[i].y * gain};
    }
  }

  // Transform and store.
  const FftPass<chunk_length, points, Done> pass(job.twiddles, t);
  pass.run(v);
  float2* to = job.to + first + (t - t % Done) * points + t % Done;
#pragma unroll
  for (int i = 0; i < points; ++i) to[i * Done] = {v[i].x, Inverse && pass.last ? -v[i].y : v[i].y};
}

__device__ __forceinline__ double sum_of_lanes(double value) {
  for (int distance = 1; distance < 32; distance *= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

/// The gain for the band that starts at each place. A band is the end of one group of 32 bins,
/// whole groups, and the beginning of another; no sum is ever taken from another, which would lose
/// a quiet band next to a strong tone.
__global__ void __launch_bounds__(whiten_threads) band_gains(const WhitenJob job) {
  constexpr int groups = chunk_length / 32;
  constexpr int band_groups = band / 32;
  __shared__ double group_sums[groups];
  const int lane = threadIdx.x % 32;
  const auto power = [&](int place) {
    const float2 value = job.from[blockIdx.x * chunk_length + (place ^ chunk_length / 2)];
    return double{value.x} * value.x + double{value.y} * value.y;
  };
  for (int group = threadIdx.x / 32; group < groups; group += whiten_threads / 32) {
    const double sum = sum_of_lanes(power(group * 32 + lane));
    if (lane == 0) group_sums[group] = sum;
  }
  __syncthreads();

  for (int group = threadIdx.x / 32; group <= groups - band_groups; group += whiten_threads / 32) {
    const int start = group * 32 + lane;
    double whole = 0;
    for (int i = 1 + lane; i < band_groups; i += 32) whole += group_sums[group + i];
    double ending = power(start);
    double beginning = lane > 0 && start + band <= chunk_length ? power(start + band - 1) : 0;
    for (int distance = 1; distance < 32; distance *= 2) {
      const double above = __shfl_down_sync(~0U, ending, distance);
      const double below = __shfl_up_sync(~0U, beginning, distance);
      if (lane + distance < 32) ending += above;
      if (lane >= distance) beginning += below;
    }
    const double sum = ending + sum_of_lanes(whole) + beginning;
    job.gains[blockIdx.x * chunk_length + start] =
        sum > 0 ? static_cast<float>(rsqrt(sum * chunk_length / (2 * band))) : 0;
  }
}

template <int Done, bool Inverse>
const void* pass_kernel() {
  return reinterpret_cast<const void*>(&whiten_pass<Done, Inverse>);
}

}  // namespace

std::vector<const void*> whiten_pass_kernels() {
  return {pass_kernel<1, false>(), pass_kernel<32, false>(), pass_kernel<1024, false>(),
          pass_kernel<1, true>(),  pass_kernel<32, false>(), pass_kernel<1024, true>()};
}

const void* band_gains_kernel() { return reinterpret_cast<const void*>(&band_gains); }

}  // namespace gpudyno::spectrum::cuda
