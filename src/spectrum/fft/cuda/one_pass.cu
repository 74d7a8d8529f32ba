// Lengths that fit one block: a team of threads takes a transform from samples to spikes, and
// memory sees only the input and the output.
#include "device/cuda/sm_limits.cuh"
#include "spectrum/fft/cuda/fft.cuh"
#include "spectrum/fft/cuda/kernels.hpp"
#include "spectrum/fft/cuda/load.cuh"
#include "spectrum/fft/cuda/screen.cuh"
#include "spectrum/fft/cuda/search.cuh"
#include "spectrum/fft/cuda/store.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

/// With few threads to a row, direct stores would fill only parts of memory sectors. So a warp
/// lays its rows out in shared memory and copies them from there.
template <int N, int P>
__device__ __forceinline__ void store_short_rows(const float (&power)[P], const OnePassJob& job,
                                                 float* staged, unsigned first_item) {
  constexpr unsigned team = N / P;
  const unsigned lane = threadIdx.x % 32;
  const unsigned bins = job.sink.bins;
  const auto padded = [](unsigned at) { return at + at / 32 * team; };
  __syncwarp();
  put_spectrum<P, team>(power, job.sink, staged + lane / team * bins, lane % team,
                        [&](float* to, float value) { staged[padded(to - staged)] = value; });
  __syncwarp();
  const unsigned count = first_item < job.items ? min(32 / team, job.items - first_item) * bins : 0;
  float* rows = job.sink.spectra + std::size_t{first_item} * bins + lane;
#pragma unroll
  for (unsigned i = 0; i < P; ++i) {
    if (lane + 32 * i < count)
      store_global<Caching::normal>(rows + 32 * i, staged[lane + padded(32 * i)]);
  }
}

/// With one or two blocks on an SM, no other block's loads keep memory busy while this
/// one computes. So it fetches the samples of a later block into L2.
template <int N, int Threads>
__device__ __forceinline__ void prefetch_later(const OnePassJob& job, unsigned item) {
  constexpr unsigned line = 128;
  if (job.prefetch == 0 || item + job.prefetch >= job.items) return;
  const std::byte* first = job.source.samples + (item + job.prefetch) * job.source.hop_bytes;
#pragma unroll 1
  for (unsigned at = threadIdx.x * line; at < N * job.source.sample_bytes; at += Threads * line) {
    prefetch_to_l2(first + at);
  }
}

template <int N, int P, int Threads, int Blocks>
__global__ void __launch_bounds__(Threads, resident_blocks(Threads, Blocks))
    one_pass(const OnePassJob job) {
  constexpr int team = N / P;
  constexpr int teams = Threads / team;
  static_assert(team <= 32 || teams == 1, "a team wider than a warp uses the block's barrier");
  constexpr int pitch = FftPass<N, P, 1>::padded_length;
  constexpr Caching caching = Blocks == 1 ? Caching::streaming : Caching::normal;
  const unsigned t = threadIdx.x % team;
  const unsigned my_team = threadIdx.x / team;
  float2* exchange = shared_memory() + my_team * pitch;
  float* sums = reinterpret_cast<float*>(shared_memory() + teams * pitch) + threadIdx.x;

  // Teams past the end repeat the last item, since their warp's shuffles need them.
  const unsigned first = blockIdx.x * teams;
  const bool live = first + my_team < job.items;
  const unsigned item = min(first + my_team, job.items - 1);
  unsigned start = item;
  unsigned count = 1;
  if (job.integrate > 1) {
    const unsigned within = item % job.parts * job.group;
    start = item / job.parts * job.integrate + within;
    count = min(job.group, job.integrate - within);
  }
  const unsigned mask = job.tables.masks[t];

  float power[P];
#pragma unroll 1
  for (unsigned step = 0;; ++step) {
    // Load.
    float2 v[P];
    load_samples<caching, P, team>(v, job.source, start + min(step, count - 1), t);
    if constexpr (Blocks <= 2) prefetch_later<N, Threads>(job, item);

    // Transform.
    transform(v, FftPass<N, P, 1>(job.tables.twiddles, t), job.tables.twiddles, exchange, t);
    take_power(power, v);

    // Integrate, in shared memory because the registers are full.
    if (job.group == 1) break;
    if (step > 0) {
#pragma unroll
      for (int i = 0; i < P; ++i) power[i] = sums[i * Threads] + (step < count ? power[i] : 0);
    }
    if (step + 1 == job.group) break;
#pragma unroll
    for (int i = 0; i < P; ++i) sums[i * Threads] = power[i];
  }

  // Store.
  if (job.sink.spectra != nullptr) {
    if constexpr (team < 8) {
      const unsigned warp_team = threadIdx.x / 32 * (32 / team);
      float* staged = reinterpret_cast<float*>(shared_memory() + warp_team * pitch);
      store_short_rows<N>(power, job, staged, first + warp_team);
    } else if (live) {
      put_spectrum<P, team>(power, job.sink, job.sink.spectra + std::size_t{item} * job.sink.bins,
                            t, [](float* to, float value) { store_global<caching>(to, value); });
    }
  }

  // Search.
  if (job.sink.screen.weights != nullptr) {
    screen_bins<N, team, P, team>(power, t, mask, job.sink.screen, item, [&](const Peaks& row) {
      if (live) job.sink.spikes[item] = screened(row, job.sink.screen);
    });
  } else if (job.sink.spikes != nullptr) {
    Spike* spikes = job.sink.spikes + std::size_t{item} * job.sink.slots;
    search<team, P, team>(power, t, mask, job.sink.slots, [&](unsigned slot, Summary row) {
      if (t == 0 && live) spikes[slot] = judge(row, job.sink);
    });
  }
}

/// `Blocks` is how many an SM's 65536 registers must hold.
template <int N, int P, int Threads, int Blocks>
TransformKernel describe() {
  constexpr unsigned elements = Threads / (N / P) * FftPass<N, P, 1>::padded_length;
  return {reinterpret_cast<const void*>(&one_pass<N, P, Threads, Blocks>), N, Threads, P,
          elements * sizeof(float2)};
}

}  // namespace

std::vector<TransformKernel> one_pass_kernels() {
  return {
      describe<8, 8, 128, 12>(),    describe<16, 4, 256, 8>(),    describe<32, 8, 128, 12>(),
      describe<64, 8, 512, 3>(),    describe<128, 16, 128, 8>(),  describe<256, 16, 128, 8>(),
      describe<512, 16, 128, 8>(),  describe<1024, 32, 128, 5>(), describe<2048, 32, 64, 10>(),
      describe<4096, 32, 128, 5>(), describe<8192, 32, 256, 2>(), describe<16384, 32, 512, 1>()};
}

}  // namespace gpudyno::spectrum::cuda
