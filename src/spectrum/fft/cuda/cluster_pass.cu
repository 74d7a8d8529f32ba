// Lengths of 32768 points an SM, on sm_90 and later: one SM or a cluster of two takes a transform
// from samples to spikes, and memory sees only the input and the output.
//
// A radix-32 pass leaves 32 independent transforms, of the bins k + 32 j for each k. Teams of
// threads take those in two rounds, in shared memory of their own. An SM's points outgrow its
// shared memory, so a quarter of them wait in registers during the first round. A team's memory is
// three parts, each of half a transform:
//
//                 part 0         part 1         part 2
//   round 0       first half     second half    round 1's first half
//   round 1       0's powers     second half    first half
//   at the end    0's powers     1's powers
#include "spectrum/fft/cuda/fft.cuh"
#include "spectrum/fft/cuda/kernels.hpp"
#include "spectrum/fft/cuda/load.cuh"
#include "spectrum/fft/cuda/screen.cuh"
#include "spectrum/fft/cuda/search.cuh"
#include "spectrum/fft/cuda/store.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

constexpr int points = 32;
constexpr int threads = 512;
constexpr int block_points = 2 * threads * points;
constexpr unsigned part_elements = FftPass<1024, points, 1>::padded_length / 2;

#if __CUDA_ARCH__ >= 900

/// The barrier of all blocks, in two steps. `arrive` publishes all that came before it.
template <int Blocks>
struct ClusterBarrier {
  __device__ __forceinline__ static void arrive() {
    __syncwarp();
    if constexpr (Blocks > 1) asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
  }
  /// Does not wait for stores, and so is enough only for loads whose values have been used.
  __device__ __forceinline__ static void arrive_after_reading() {
    __syncwarp();
    if constexpr (Blocks > 1) asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  }
  __device__ __forceinline__ static void wait() {
    __syncwarp();
    if constexpr (Blocks > 1) {
      asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
    } else {
      __syncthreads();
    }
  }
};

template <int Blocks>
struct ClusterPass {
  using Barrier = ClusterBarrier<Blocks>;
  static constexpr int length = Blocks * block_points;
  static constexpr int inner = length / points;  ///< The length of the 32 transforms.
  static constexpr int team = inner / points;
  static constexpr int teams = threads / team;
  static constexpr int part = Blocks * part_elements;
  static_assert(teams < 16 || team == 32, "a team wider than a warp needs a barrier of its own");
  template <int Done>
  using Pass = FftPass<inner, points, Done, 1, true>;

  __device__ static unsigned rank() { return blockIdx.x % Blocks; }

  __device__ __forceinline__ static void synchronize_team() {
    if constexpr (team == 32) {
      __syncwarp();
    } else {
      asm volatile("bar.sync %0, %1;" ::"r"(threadIdx.x / team + 1), "n"(team) : "memory");
    }
  }

  /// Gives team m of block b the value(b, m), at this thread's place in part `to`.
  template <typename Value>
  __device__ __forceinline__ static void deal(unsigned to, Value value) {
    float2* const place = shared_memory() + to * part + rank() * threads + threadIdx.x;
#pragma unroll
    for (int m = 0; m < teams; ++m) {
#pragma unroll
      for (int b = 0; b < Blocks; ++b) {
        float2* const there =
            Blocks > 1 ? static_cast<float2*>(__cluster_map_shared_rank(place, b)) : place;
        there[m * 3 * part] = value(b, m);
      }
    }
  }

  /// With one block on an SM, no other block's loads keep memory busy while this one computes. So
  /// it fetches into L2 what it will load next.
  __device__ __forceinline__ static void prefetch(const ClusterJob& job, unsigned transform,
                                                  unsigned half) {
    const SampleSource& source = job.source;
    if (threadIdx.x % 16 != 0 || transform >= job.transforms || source.drift.rates != 0) return;
    const unsigned sample = threadIdx.x / 16 * inner + half * inner / 2 + rank() * threads;
    const std::byte* first =
        source.samples + transform * source.hop_bytes + sample * source.sample_bytes;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                     reinterpret_cast<std::uintptr_t>(first) / 16 * 16),
                 "r"(threads * source.sample_bytes));
  }

  /// Each thread transforms two columns. Bin k goes to block k / (2 teams), in round k / teams % 2.
  __device__ __forceinline__ static void first_pass(float2 (&held)[points / 2],
                                                    const ClusterJob& job, unsigned transform) {
#pragma unroll 1
    for (unsigned half = 0;; ++half) {
      float2 v[points];
      load_samples<Caching::streaming, points, inner>(
          v, job.source, transform, half * inner / 2 + rank() * threads + threadIdx.x);
      if (half == 0) prefetch(job, transform, 1);
      run_stages<points, 1, false>(v, nullptr);
      if (half == 0) Barrier::wait();
      deal(half, [&](int b, int m) { return v[2 * b * teams + m]; });
      if (half == 1) {
#pragma unroll
        for (int i = 0; i < points / 2; ++i) held[i] = v[(i / teams * 2 + 1) * teams + i % teams];
        break;
      }
      deal(2, [&](int b, int m) { return v[(2 * b + 1) * teams + m]; });
    }
    Barrier::arrive();
  }

  template <int Done>
  __device__ __forceinline__ static void run_passes(float2 (&v)[points], const Pass<Done>& pass,
                                                    const float2* twiddles, float2* exchange) {
    const unsigned t = threadIdx.x % team;
    pass.run(v);
    if constexpr (!Pass<Done>::last) {
      synchronize_team();
      pass.scatter(v, exchange, t);
      const Pass<Done * points> next(twiddles, t);
      synchronize_team();
      pass.gather(v, exchange, t);
      run_passes(v, next, twiddles, exchange);
    }
  }

  /// Of the block's transform `column`. The skew spreads neighbouring bins over all banks.
  __device__ static float* powers_of(unsigned column) {
    return reinterpret_cast<float*>(shared_memory() +
                                    (column % teams * 3 + column / teams) * part) +
           column * Blocks;
  }

  __device__ __forceinline__ static void run_round(const float2 (&held)[points / 2],
                                                   const ClusterJob& job, unsigned transform,
                                                   unsigned round) {
    const unsigned t = threadIdx.x % team;
    const unsigned column = round * teams + threadIdx.x / team;
    const unsigned k = rank() * 2 * teams + column;
    const float2* twiddles = job.tables.twiddles + k * inner;
    const Pass<1> opening(twiddles, t);
    if (round == 0) prefetch(job, transform + gridDim.x / Blocks, 0);

    // Transform.
    Barrier::wait();
    float2* const parts = shared_memory() + threadIdx.x / team * 3 * part;
    float2 v[points];
#pragma unroll
    for (int i = 0; i < points / 2; ++i) {
      v[i] = parts[2 * round * part + t + i * team];
      v[points / 2 + i] = parts[part + t + i * team];
    }
    run_passes(v, opening, twiddles, parts + round * part);
    const unsigned mask = job.tables.masks[k * team + t];
    float power[points];
    take_power(power, v);

    // Make room.
    if (round == 0) {
      Barrier::arrive();
      Barrier::wait();
      deal(1, [&](int b, int m) { return held[b * teams + m]; });
      Barrier::arrive();
    } else {
      synchronize_team();
    }
    if (job.sink.spectra != nullptr) {
#pragma unroll
      for (int i = 0; i < points; ++i) powers_of(column)[t + i * team] = power[i];
    }

    // Search, each warp as a tile.
    const unsigned tile = (transform * points + k) * Blocks + t / 32;
    if (job.sink.screen.weights != nullptr) {
      screen_bins<length, 32, points, inner>(
          power, k + points * t, mask, job.sink.screen, transform,
          [&](const Peaks& peaks) { job.sink.tile_peaks[tile] = peaks; });
    } else if (job.sink.spikes != nullptr) {
      search_tile<32, points, inner>(power, k + points * t, mask, job.sink, tile);
    }
  }

  /// Lanes run across the block's transforms, whose bins are neighbours.
  __device__ __forceinline__ static void store(const Sink& sink, unsigned transform) {
    const unsigned column = threadIdx.x % (2 * teams);
#pragma unroll 1
    for (unsigned t = threadIdx.x / (2 * teams); t < team; t += team / 2) {
      float power[points];
#pragma unroll
      for (int i = 0; i < points; ++i) power[i] = powers_of(column)[t + i * team];
      put_spectrum<points, inner>(
          power, sink, sink.spectra + std::size_t{transform} * sink.bins,
          rank() * 2 * teams + column + points * t,
          [](float* to, float value) { store_global<Caching::streaming>(to, value); });
    }
  }
};

#endif

template <int Blocks>
__global__ void __launch_bounds__(threads, 1) cluster_pass(const ClusterJob job) {
#if __CUDA_ARCH__ >= 900
  using Steps = ClusterPass<Blocks>;
  const unsigned clusters = gridDim.x / Blocks;
  Steps::Barrier::arrive_after_reading();
  pause_for(job.stagger * (blockIdx.x / Blocks) / clusters);
#pragma unroll 1
  for (unsigned transform = blockIdx.x / Blocks; transform < job.transforms;
       transform += clusters) {
    float2 held[points / 2];
    Steps::first_pass(held, job, transform);
#pragma unroll 1
    for (unsigned round = 0; round < 2; ++round) Steps::run_round(held, job, transform, round);
    if (job.sink.spectra != nullptr) {
      __syncthreads();
      Steps::store(job.sink, transform);
    }
    Steps::Barrier::arrive_after_reading();
  }
  Steps::Barrier::wait();
#endif
}

template <int Blocks>
TransformKernel describe() {
  return {.function = reinterpret_cast<const void*>(&cluster_pass<Blocks>),
          .length = Blocks * block_points,
          .threads = threads,
          .points = points,
          .shared_bytes = threads / 32 * 3 * part_elements * sizeof(float2),
          .cluster = Blocks};
}

}  // namespace

// From four blocks on, the links between SMs are slower than two passes through L2, and clusters
// leave a tenth of the SMs idle.
std::vector<TransformKernel> cluster_kernels() { return {describe<1>(), describe<2>()}; }

}  // namespace gpudyno::spectrum::cuda
