// Lengths that outgrow a block, as N1 x N2: two passes in one launch, which meet in a ring of
// half-done transforms small enough to stay in L2.
//
// Blocks draw numbered tickets. Ticket n is tile n of the first pass, then tile n - lag of the
// second. Whatever a ticket waits for belongs to a lower ticket, which a running block holds, so
// the launch cannot deadlock however few of its blocks are resident.
//
// Each half of L2 has its own tickets and ring, so that half-done transforms are read where they
// were written. A block whose half has no tickets left helps the other.
#include <algorithm>

#include "spectrum/fft/cuda/fft.cuh"
#include "spectrum/fft/cuda/kernels.hpp"
#include "spectrum/fft/cuda/load.cuh"
#include "spectrum/fft/cuda/screen.cuh"
#include "spectrum/fft/cuda/search.cuh"
#include "spectrum/fft/cuda/store.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

constexpr int points = 32;

/// A block's share of a pass: neighbouring columns of length N, with lanes running across them.
template <int N, int Threads>
struct Tile {
  static constexpr int team = N / points;
  static constexpr int columns = Threads / team;
  static_assert(team > 1 && team <= points, "a column takes exactly one exchange");

  /// The skew spreads both a row and a column of the tile over all banks.
  __host__ __device__ static constexpr unsigned offset(unsigned column) {
    constexpr unsigned skew = columns < 16 ? 256 / columns : team < 16 ? team : 16;
    return column * (N + team) + column * skew / 16;
  }
};

template <int N1, int N2, int Threads>
struct TwoPass {
  using First = Tile<N1, Threads>;
  using Second = Tile<N2, Threads>;
  static constexpr unsigned length = N1 * N2;
  static constexpr unsigned tiles = length / (Threads * points);
  static constexpr int step = length / points;
  static constexpr int line = 128 / sizeof(float2);
  static constexpr bool discards = length > longest_in_l2&& Second::columns == line;

  __device__ static unsigned* written(const TicketQueue& queue, unsigned slot) {
    return queue.counters + (1 + 2 * slot) * counter_pitch;
  }
  __device__ static unsigned* read(const TicketQueue& queue, unsigned slot) {
    return written(queue, slot) + counter_pitch;
  }

  /// Transforms columns of samples, and leaves bin k of column n in the ring, at
  /// [k / team][n][k % team]. That order makes the stores contiguous.
  __device__ __forceinline__ static void first_pass(const TwoPassJob& job, const TicketQueue& queue,
                                                    unsigned ticket) {
    const unsigned transform = ticket / tiles;
    const unsigned slot = transform % job.slots;
    const unsigned column = threadIdx.x % First::columns;
    const unsigned t = threadIdx.x / First::columns;
    float2 v[points];
    load_samples<Caching::streaming, points, step>(
        v, job.source, queue.first + transform, t * N2 + ticket % tiles * First::columns + column);
    const FftPass<N1, points, 1> opening(job.tables.twiddles, t);
    opening.run(v);
    __syncthreads();
    opening.scatter(v, shared_memory() + First::offset(column), t);

    // From here on, lanes run along the columns.
    const unsigned u = threadIdx.x % First::team;
    const FftPass<N1, points, points> closing(job.tables.twiddles, u);
    if (threadIdx.x == 0) wait_for(read(queue, slot), transform / job.slots * tiles);
    __syncthreads();
    opening.gather(v, shared_memory() + First::offset(threadIdx.x / First::team), u);
    closing.run(v);
    float2* to = queue.ring + slot * length + ticket % tiles * Threads + threadIdx.x;
#pragma unroll
    for (int i = 0; i < points; ++i) store_for_later<length <= longest_in_l2>(to + i * step, v[i]);
  }

  __device__ __forceinline__ static void load_half_done(float2 (&v)[points], const TwoPassJob& job,
                                                        const TicketQueue& queue, unsigned ticket) {
    const unsigned bin = ticket % tiles * Second::columns + threadIdx.x % Second::columns;
    const unsigned t = threadIdx.x / Second::columns;
    const float2* from = queue.ring + ticket / tiles % job.slots * length +
                         (bin / First::team * N2 + t) * First::team + bin % First::team;
#pragma unroll
    for (int i = 0; i < points; ++i)
      v[i] = load_for_last_time(from + i * Second::team * First::team);
  }

  /// The lines of the tile that starts at `bin`.
  __device__ __forceinline__ static void discard(const float2* slot, unsigned bin) {
    static_assert(!discards || First::team % line == 0, "a line belongs to one tile");
    for (unsigned n = threadIdx.x; n < N2; n += Threads)
      discard_line(slot + (bin / First::team * N2 + n) * First::team + bin % First::team);
  }

  /// Transforms across the columns. The twiddles between the passes are part of its stages.
  __device__ __forceinline__ static void second_pass(float2 (&v)[points], const TwoPassJob& job,
                                                     const TicketQueue& queue, unsigned ticket) {
    const unsigned transform = queue.first + ticket / tiles;
    const unsigned slot = ticket / tiles % job.slots;
    const unsigned column = threadIdx.x % Second::columns;
    const unsigned t = threadIdx.x / Second::columns;
    const unsigned bin = ticket % tiles * Second::columns + column;
    float2* exchange = shared_memory() + Second::offset(column);
    const FftPass<N2, points, 1, N1> opening(job.tables.twiddles + bin, t);
    opening.run(v);
    opening.scatter(v, exchange, t);
    const FftPass<N2, points, points, N1> closing(job.tables.twiddles + bin, t);
    const unsigned position = bin + t * N1;
    const unsigned mask = job.tables.masks[position];
    __syncthreads();
    if constexpr (discards) {
      discard(queue.ring + slot * length, ticket % tiles * Second::columns);
    } else if (threadIdx.x == 0) {
      // The block's loads have all returned, so the slot can be given back without a fence.
      atomicAdd(read(queue, slot), 1);
    }
    opening.gather(v, exchange, t);
    closing.run(v);

    const unsigned number = queue.first * tiles + ticket;
    float power[points];
    take_power(power, v);
    if (job.sink.spectra != nullptr) {
      put_spectrum<points, step>(
          power, job.sink, job.sink.spectra + std::size_t{transform} * job.sink.bins, position,
          [](float* to, float value) { store_global<Caching::streaming>(to, value); });
    }
    if (job.sink.screen.weights != nullptr) {
      screen_bins<length, Threads, points, step>(
          power, position, mask, job.sink.screen, transform,
          [&](const Peaks& tile) { job.sink.tile_peaks[number] = tile; });
    } else if (job.sink.spikes != nullptr) {
      search_tile<Threads, points, step>(power, position, mask, job.sink, number);
    }
    if constexpr (discards) {
      __syncthreads();
      if (threadIdx.x == 96) publish(read(queue, slot));
    }
  }
};

template <int N1, int N2, int Threads>
__device__ __forceinline__ void serve(const TwoPassJob& job, const TicketQueue& queue) {
  using Passes = TwoPass<N1, N2, Threads>;
  constexpr unsigned tiles = Passes::tiles;
  const unsigned total = queue.transforms * tiles;
  __shared__ unsigned drawn;
  if (threadIdx.x == 0) drawn = atomicAdd(queue.counters, 1);
  __syncthreads();
  while (true) {
    const unsigned ticket = drawn;
    if (ticket >= total + queue.lag) return;
    const bool opens = ticket < total;
    const bool closes = ticket >= queue.lag;
    const unsigned behind = ticket - queue.lag;
    // Each of the slow exchanges with other blocks falls to another warp.
    const auto publish_and_draw = [&] {
      if (opens && threadIdx.x == 0) publish(Passes::written(queue, ticket / tiles % job.slots));
      if (threadIdx.x == 64) drawn = atomicAdd(queue.counters, 1);
    };

    if (opens) Passes::first_pass(job, queue, ticket);
    if (closes && threadIdx.x == 32) {
      const unsigned transform = behind / tiles;
      wait_for(Passes::written(queue, transform % job.slots), (transform / job.slots + 1) * tiles);
    }
    __syncthreads();
    if (closes) {
      float2 v[points];
      Passes::load_half_done(v, job, queue, behind);
      publish_and_draw();
      Passes::second_pass(v, job, queue, behind);
    } else {
      publish_and_draw();
      __syncthreads();
    }
  }
}

template <int N1, int N2, int Threads>
__global__ void __launch_bounds__(Threads, 512 / Threads) two_pass(const TwoPassJob job) {
  // A block may be moved to another SM, so one thread looks for all.
  const unsigned sm = sm_number() % L2Halves::most_sms;
  const unsigned own =
      __syncthreads_or(threadIdx.x == 0 && (job.halves.second[sm / 32] >> sm % 32 & 1));
#pragma unroll 1
  for (unsigned turn = 0; turn < 2; ++turn) {
    const TicketQueue& queue = job.queues[(own != 0 ? 1 : 0) ^ turn];
    if (queue.transforms > 0) serve<N1, N2, Threads>(job, queue);
    __syncthreads();
  }
}

template <int N1, int N2, int Threads>
TransformKernel describe() {
  using First = Tile<N1, Threads>;
  using Second = Tile<N2, Threads>;
  constexpr unsigned elements =
      std::max(First::offset(First::columns), Second::offset(Second::columns));
  return {reinterpret_cast<const void*>(&two_pass<N1, N2, Threads>), N1 * N2, Threads, points,
          elements * sizeof(float2)};
}

}  // namespace

// Wide tiles read memory in longer runs; those of 128 threads fit any GPU's shared memory.
std::vector<TransformKernel> two_pass_kernels() {
  return {describe<128, 64, 128>(),   describe<128, 128, 128>(),   describe<256, 128, 128>(),
          describe<256, 256, 128>(),  describe<512, 256, 256>(),   describe<256, 512, 128>(),
          describe<512, 512, 256>(),  describe<512, 512, 128>(),   describe<1024, 512, 256>(),
          describe<1024, 512, 128>(), describe<1024, 1024, 512>(), describe<1024, 1024, 256>(),
          describe<1024, 1024, 128>()};
}

}  // namespace gpudyno::spectrum::cuda
