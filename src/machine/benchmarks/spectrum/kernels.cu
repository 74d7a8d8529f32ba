// The kernels that follow cuFFT in its pipelines, and those that make and check the workload.
#include "machine/benchmarks/spectrum/kernels.hpp"
#include "machine/benchmarks/spectrum/tones.hpp"
#include "spectrum/fft/cuda/search.cuh"

namespace gpudyno {
namespace {

using spectrum::cuda::Sink;
using spectrum::cuda::Summary;

constexpr unsigned block = 256;

__global__ void power_of_pairs(const float4* __restrict__ values, float2* __restrict__ power) {
  const std::size_t first = std::size_t{blockIdx.x} * 2 * block + threadIdx.x;
  const float4 a = values[first];
  const float4 b = values[first + block];
  power[first] = {fmaf(a.x, a.x, a.y * a.y), fmaf(a.z, a.z, a.w * a.w)};
  power[first + block] = {fmaf(b.x, b.x, b.y * b.y), fmaf(b.z, b.z, b.w * b.w)};
}

template <int Tile>
struct PeakShape {
  static constexpr int points = Tile <= 256 ? 8 : 16;
  static constexpr int team = Tile / points;
  static constexpr int threads = team <= 32 ? 128 : team;
  /// Threads of a short row take neighbouring bins, in wide loads.
  static constexpr int step = points == 8 ? 1 : team;
};

template <int Tile>
__global__ void peaks(const float* __restrict__ power, const Sink sink) {
  const unsigned thread = blockIdx.x * PeakShape<Tile>::threads + threadIdx.x;
  const unsigned tile = thread / PeakShape<Tile>::team;
  const unsigned t = thread % PeakShape<Tile>::team;
  const unsigned first =
      tile * Tile + (PeakShape<Tile>::step == 1 ? t * PeakShape<Tile>::points : t);
  alignas(16) float mine[PeakShape<Tile>::points];
  if constexpr (PeakShape<Tile>::step == 1) {
    reinterpret_cast<float4*>(mine)[0] = reinterpret_cast<const float4*>(power + first)[0];
    reinterpret_cast<float4*>(mine)[1] = reinterpret_cast<const float4*>(power + first)[1];
  } else {
#pragma unroll
    for (int i = 0; i < PeakShape<Tile>::points; ++i)
      mine[i] = (power + first)[i * PeakShape<Tile>::step];
  }
  const unsigned bin = first & (sink.length - 1);
  spectrum::cuda::search<PeakShape<Tile>::team, PeakShape<Tile>::points, PeakShape<Tile>::step>(
      mine, bin, bin == 0 ? 1 : 0, 1, [&](unsigned, Summary all) {
        if (t != 0) return;
        if (sink.length == Tile) {
          sink.spikes[tile] = judge(all, sink);
        } else {
          sink.tile_leaders[tile] = all.leader;
          sink.tile_sums[tile] = all.sum;
        }
      });
}

template <int Tile = 8>
void launch_peak_tiles(const float* power, std::size_t count, const Sink& sink,
                       cudaStream_t stream) {
  if constexpr (Tile < peak_tile) {
    if (sink.length > Tile) return launch_peak_tiles<2 * Tile>(power, count, sink, stream);
  }
  peaks<Tile><<<count / (PeakShape<Tile>::threads * PeakShape<Tile>::points),
                PeakShape<Tile>::threads, 0, stream>>>(power, sink);
}

__global__ void add_tones(float* samples, unsigned length) {
  add_tone(samples, std::size_t{blockIdx.x} * block + threadIdx.x, length);
}

/// A warp for each segment.
__global__ void segment_sums(const float* values, double* sums, std::size_t segment, bool squared) {
  double sum = 0;
  for (std::size_t i = threadIdx.x; i < segment; i += 32) {
    const double value = values[blockIdx.x * segment + i];
    sum += squared ? value * value : value;
  }
  for (int distance = 1; distance < 32; distance *= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

}  // namespace

void launch_power(const float2* values, float* power, std::size_t count, cudaStream_t stream) {
  power_of_pairs<<<count / (4 * block), block, 0, stream>>>(reinterpret_cast<const float4*>(values),
                                                            reinterpret_cast<float2*>(power));
}

void launch_peaks(const float* power, std::size_t count, const Sink& sink, cudaStream_t stream) {
  launch_peak_tiles(power, count, sink, stream);
  if (sink.length <= peak_tile) return;
  spectrum::cuda::MergeJob job{sink, static_cast<unsigned>(count / sink.length),
                               sink.length / peak_tile};
  void* argument = &job;
  cudaLaunchKernel(spectrum::cuda::merge_tiles_kernel(), (job.rows + 3) / 4, 128, &argument, 0,
                   stream);
}

void launch_add_tones(float* samples, std::size_t count, unsigned length, cudaStream_t stream) {
  add_tones<<<count / block, block, 0, stream>>>(samples, length);
}

void launch_segment_sums(const float* values, double* sums, std::size_t segments,
                         std::size_t segment, bool squared, cudaStream_t stream) {
  segment_sums<<<segments, 32, 0, stream>>>(values, sums, segment, squared);
}

}  // namespace gpudyno
