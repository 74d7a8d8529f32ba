// What the host and the kernels agree on. Each kernel takes one of these jobs, by value.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpudyno/spectrum.hpp"
#include "spectrum/fft/cuda/l2_halves.hpp"
#include "spectrum/fft/drift.hpp"

namespace gpudyno::spectrum::cuda {

/// Where samples come from, and how they are prepared.
struct SampleSource {
  const std::byte* samples;
  const float* window;  ///< Null for none.
  std::size_t hop_bytes;
  unsigned sample_bytes;
  Format format;
  bool swap_iq;

  /// With no rates, nothing below is used. Otherwise the kernels see each row once for each rate,
  /// and their transform 0 is number `skipped` of that longer sequence.
  Drift drift;
  unsigned skipped;
  unsigned integrate;
  unsigned hop;
};

/// A bin's power in the high half and the bin's complement in the low, so that the larger of two
/// keys is the stronger bin, or on a tie the lower.
using BinKey = unsigned long long;

/// Where rows go, and in what form.
struct Sink {
  float* spectra;  ///< Null if not wanted.
  unsigned length;
  unsigned bins;
  float gain;
  float interior_gain;
  bool real;
  bool decibels;
  bool shift;

  Spike* spikes;  ///< Null if not wanted.
  unsigned slots;
  float threshold;
  /// A row that several blocks share is searched in tiles, which merge_tiles then brings together.
  BinKey* tile_leaders;
  float* tile_sums;

  Screen screen;  ///< If it has weights, it takes the place of the search.
  Peaks* tile_peaks;
};

struct Tables {
  /// Entry h + j is exp(-2 pi i j / 2h), for each power of two h and each j below it.
  const float2* twiddles;
  /// Bit i of entry j is set if bin j + i * length / points is not searched.
  const std::uint32_t* masks;
};

/// Each row's `integrate` transforms are cut into `parts` of `group`, the last maybe fewer. A
/// part's summed power goes to the sink as a row.
struct OnePassJob {
  SampleSource source;
  Sink sink;
  Tables tables;
  unsigned items;  ///< Rows times parts.
  unsigned integrate;
  unsigned parts;
  unsigned group;
  unsigned prefetch;  ///< Transforms ahead that long lengths fetch into L2; 0 for none.
};

/// Its tables are transposed: entry k + 32 j of each stands in row k, at j.
struct ClusterJob {
  SampleSource source;
  Sink sink;
  Tables tables;
  unsigned transforms;
  unsigned stagger;  ///< Cycles by which the last cluster starts after the first.
};

/// The transforms that the SMs of one half of L2 take first.
struct TicketQueue {
  unsigned first;
  unsigned transforms;
  unsigned lag;        ///< Tiles by which the second pass trails the first.
  float2* ring;        ///< Holds `slots` half-done transforms.
  unsigned* counters;  ///< Zeroed: the next ticket, then tiles written and read for each slot.
};

struct TwoPassJob {
  SampleSource source;
  Sink sink;
  Tables tables;
  unsigned slots;
  TicketQueue queues[2];
  L2Halves halves;
};

/// The longest transform of which a ring fits L2.
inline constexpr unsigned longest_in_l2 = 1U << 18;

/// Counters lie this far apart, so that waiting on one does not slow the others.
inline constexpr unsigned counter_pitch = 32;

/// Partial sums of power in scratch memory, `length` floats each.
struct Parts {
  float* values;
  unsigned length;
  unsigned rows;
  unsigned count;      ///< In a row.
  unsigned pitch;      ///< Floats from one part to the next.
  unsigned row_pitch;  ///< Floats from one row to the next.
};

/// fold_parts adds each run of this many parts into the run's first.
inline constexpr unsigned fold_factor = 16;

/// Adds up each row's parts and its carry. The sum goes to the carry if `keep`, else to the sink.
struct FinishJob {
  Parts parts;
  double* carry;  ///< For a single row; may be null.
  bool keep;
  const std::uint8_t* searched;
  Sink sink;
};

inline constexpr unsigned finish_tile = 256;

struct MergeJob {
  Sink sink;
  unsigned rows;
  unsigned tiles;  ///< In a row.
};

/// The steps before and after a library's transform.
struct LibraryJob {
  SampleSource source;
  float2* values;
  float* power;
  unsigned length;
  unsigned count;  ///< Transforms times length.
};

/// A transform kernel, compiled for one length.
struct TransformKernel {
  const void* function;
  unsigned length;
  unsigned threads;
  unsigned points;  ///< Samples that a thread holds.
  unsigned shared_bytes;
  unsigned cluster = 0;  ///< Blocks. With any, it needs code for sm_90 or later.
};

/// In order of preference, where several have the same length.
std::vector<TransformKernel> one_pass_kernels();
std::vector<TransformKernel> cluster_kernels();
std::vector<TransformKernel> two_pass_kernels();

// These take any whole number of warps in a block.
const void* fold_parts_kernel();   ///< A thread for each bin of each run.
const void* finish_rows_kernel();  ///< A warp for each finish_tile bins of a row.
const void* merge_tiles_kernel();  ///< A warp for each row.
const void* merge_peaks_kernel();  ///< The same, for a screen.
const void* unpack_kernel();       ///< A thread for each value.
const void* power_kernel();        ///< A thread for each value.

}  // namespace gpudyno::spectrum::cuda
