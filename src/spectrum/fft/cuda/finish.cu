// The small kernels around the transforms: rows summed from parts, spikes merged from tiles, and
// the steps before and after a library's transform.
#include "spectrum/fft/cuda/kernels.hpp"
#include "spectrum/fft/cuda/load.cuh"
#include "spectrum/fft/cuda/screen.cuh"
#include "spectrum/fft/cuda/search.cuh"
#include "spectrum/fft/cuda/store.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ void store_bin(const Sink& sink, unsigned row, unsigned bin, float power) {
  const bool edge = bin == 0 || 2 * bin == sink.length;
  const float value = power * (edge ? sink.gain : sink.interior_gain);
  const unsigned place = sink.shift ? (bin + sink.length / 2) % sink.length : bin;
  sink.spectra[std::size_t{row} * sink.bins + place] = sink.decibels ? to_decibels(value) : value;
}

__global__ void fold_parts(const Parts parts) {
  const unsigned runs = (parts.count + fold_factor - 1) / fold_factor;
  const unsigned row = thread_index() / parts.length / runs;
  if (row >= parts.rows) return;
  const unsigned first = thread_index() / parts.length % runs * fold_factor;
  float* bin =
      parts.values + row * parts.row_pitch + first * parts.pitch + thread_index() % parts.length;
  float values[fold_factor];
#pragma unroll
  for (unsigned i = 0; i < fold_factor; ++i)
    values[i] = first + i < parts.count ? bin[i * parts.pitch] : 0;
  *bin = pairwise_sum(values);
}

__global__ void finish_rows(const FinishJob job) {
  constexpr int each = finish_tile / 32;
  const Sink& sink = job.sink;
  const unsigned tiles = (sink.length + finish_tile - 1) / finish_tile;
  const unsigned tile = thread_index() / 32;
  const unsigned row = tile / tiles;
  if (row >= job.parts.rows) return;
  const unsigned position = tile % tiles * finish_tile + threadIdx.x % 32;

  // Add up.
  double totals[each] = {};
  const float* part = job.parts.values + row * job.parts.row_pitch + position;
  for (unsigned done = 0; done < job.parts.count; ++done, part += job.parts.pitch) {
#pragma unroll
    for (int i = 0; i < each; ++i) totals[i] += position + 32 * i < sink.length ? part[32 * i] : 0;
  }

  // Store.
  float power[each] = {};
  unsigned mask = 0;
#pragma unroll
  for (int i = 0; i < each; ++i) {
    const unsigned bin = position + 32 * i;
    if (bin >= sink.length) continue;
    if (job.carry != nullptr) {
      totals[i] += job.carry[bin];
      job.carry[bin] = job.keep ? totals[i] : 0;
    }
    power[i] = static_cast<float>(totals[i]);
    if (job.searched[bin] == 0) mask |= 1U << i;
    if (sink.spectra != nullptr && bin < sink.bins) store_bin(sink, row, bin, power[i]);
  }

  // Search.
  if (sink.screen.weights != nullptr) {
    const float* weights = sink.screen.weights_of(row);
#pragma unroll
    for (int i = 0; i < each; ++i)
      power[i] *= weights[min(position + 32 * i, sink.bins - 1) >> sink.screen.shift];
    peaks_of_lanes<32, each, 32>(power, position, mask, sink.screen,
                                 [&](const Peaks& peaks) { sink.tile_peaks[tile] = peaks; });
  } else if (sink.spikes != nullptr) {
    search_tile<32, each, 32>(power, position, mask, sink, tile);
  }
}

__global__ void merge_tiles(const MergeJob job) {
  const Sink& sink = job.sink;
  const unsigned row = thread_index() / 32;
  if (row >= job.rows) return;
  const unsigned first = row * job.tiles + threadIdx.x % 32;
  const unsigned end = (row + 1) * job.tiles;
  double sum = 0;
  for (unsigned tile = first; tile < end; tile += 32) sum += sink.tile_sums[tile];

  BinKey previous = ~BinKey{0};
  for (unsigned slot = 0; slot < sink.slots; ++slot) {
    BinKey best = 0;
    for (unsigned tile = first; tile < end; tile += 32) {
      // A tile's leaders are in order, so the first one not yet reported is its best.
      const BinKey* leaders = sink.tile_leaders + tile * sink.slots;
      unsigned rank = 0;
      while (rank < slot && leaders[rank] >= previous) ++rank;
      best = max(best, leaders[rank]);
    }
    const Summary all = across_lanes<32>({best, static_cast<float>(sum)});
    if (threadIdx.x % 32 == 0) sink.spikes[std::size_t{row} * sink.slots + slot] = judge(all, sink);
    previous = all.leader;
  }
}

__global__ void merge_peaks(const MergeJob job) {
  const unsigned row = thread_index() / 32;
  if (row >= job.rows) return;
  Peaks all{};
  for (unsigned tile = threadIdx.x % 32; tile < job.tiles; tile += 32)
    all = join_peaks(all, job.sink.tile_peaks[row * job.tiles + tile]);
  all = joined_across_lanes<32>(all);
  if (threadIdx.x % 32 == 0) job.sink.spikes[row] = screened(all, job.sink.screen);
}

__global__ void unpack(const LibraryJob job) {
  const unsigned index = thread_index();
  if (index >= job.count) return;
  float2 value[1];
  load_samples<Caching::normal, 1, 1>(value, job.source, index / job.length, index % job.length);
  job.values[index] = value[0];
}

__global__ void square(const LibraryJob job) {
  const unsigned index = thread_index();
  if (index >= job.count) return;
  const float2 value = job.values[index];
  job.power[index] = fmaf(value.x, value.x, value.y * value.y);
}

}  // namespace

const void* fold_parts_kernel() { return reinterpret_cast<const void*>(&fold_parts); }
const void* finish_rows_kernel() { return reinterpret_cast<const void*>(&finish_rows); }
const void* merge_tiles_kernel() { return reinterpret_cast<const void*>(&merge_tiles); }
const void* merge_peaks_kernel() { return reinterpret_cast<const void*>(&merge_peaks); }
const void* unpack_kernel() { return reinterpret_cast<const void*>(&unpack); }
const void* power_kernel() { return reinterpret_cast<const void*>(&square); }

}  // namespace gpudyno::spectrum::cuda
