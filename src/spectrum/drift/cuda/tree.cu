// A block holds the rows of its tree in shared memory. Each thread then adds up all paths from its
// starts in registers, and only a path over the bar ever leaves it.
#include "spectrum/drift/cuda/entries.hpp"
#include "spectrum/drift/kernels.hpp"

namespace gpudyno::spectrum::cuda {
namespace {

constexpr unsigned whole_warp = ~0U;

/// Of the lanes whose value is not NaN.
__device__ float median_of_lanes(float value) {
  const int lane = threadIdx.x % 32;
  int rank = 0;
#pragma unroll
  for (int other = 0; other < 32; ++other) {
    const float theirs = __shfl_sync(whole_warp, value, other);
    rank += theirs < value || (theirs == value && other < lane) ? 1 : 0;
  }
  const int known = __popc(__ballot_sync(whole_warp, value == value));
  const unsigned holder = __ballot_sync(whole_warp, value == value && rank == known / 2);
  return __shfl_sync(whole_warp, value, max(__ffs(holder) - 1, 0));
}

__device__ float sum_of_lanes(float value) {
#pragma unroll
  for (int apart = 16; apart > 0; apart /= 2) value += __shfl_xor_sync(whole_warp, value, apart);
  return value;
}

__global__ void measure_cells(const WeighJob job) {
  static_assert(cell_strips == 32, "a lane takes a strip");
  const int strip = blockIdx.x * blockDim.x + threadIdx.x;
  if (strip / cell_strips >= job.cells_in_row) return;
  const StripNoise own = strip_noise(job, blockIdx.y, strip);
  const bool kept =
      is_noise(own, {median_of_lanes(own.mean), median_of_lanes(own.spread)}, job.log2_cell);
  const StripNoise total{sum_of_lanes(kept ? own.mean : 0), sum_of_lanes(kept ? own.spread : 0)};
  const float strips = __popc(__ballot_sync(whole_warp, kept));
  if (strip % cell_strips == 0)
    job.cells[blockIdx.y * job.cells_in_row + strip / cell_strips] = cell_noise(job, total, strips);
}

__global__ void weigh_powers(const WeighJob job) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (!job.powers.holds(column)) return;
  job.weighed.row(blockIdx.y)[column] =
      weighed_power(job.powers.row(blockIdx.y)[column], noise_at(job, blockIdx.y, column));
}

__global__ void measure_columns(const WeighJob job) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (job.weighed.holds(column)) measure_column<float>(job, column);
}

__global__ void measure_trends(const WeighJob job) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread / 32 >= job.trends_in_row) return;
  const float trend = median_of_lanes(level_for_trend(job, thread / 32, thread % 32));
  if (thread % 32 == 0) job.trends[thread / 32] = trend;
}

__global__ void remove_trends(const WeighJob job) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const float trend = job.weighed.holds(column) ? trend_at(job, column) : 0;
  if (trend == 0) return;
  for (int row = 0; row < job.weighed.rows; ++row) {
    float& value = job.weighed.row(row)[column];
    value -= value != 0 ? trend : 0;
  }
}

__global__ void widen_columns(const WidenJob job) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (!job.to.holds(column)) return;
  const float* row = job.from.row(blockIdx.y);
  const int first = (job.first + column) * job.step;
  float sum = 0;
  for (int at = first; at < first + 2 * job.step; ++at) sum += job.from.holds(at) ? row[at] : 0;
  job.to.row(blockIdx.y)[column] = sum * rsqrtf(2.0F * job.step);
}

/// A path is two of half its rows. Unrolled, the compiler adds up each half once for all that share
/// it.
template <int Rows>
__device__ __forceinline__ float path_sum(const float* const* rows, int column, int move) {
  if constexpr (Rows == 1) {
    return rows[0][column];
  } else {
    return path_sum<Rows / 2>(rows, column, move / 2) +
           path_sum<Rows / 2>(rows + Rows / 2, column + (move + 1) / 2, move / 2);
  }
}

/// Seldom needed, so it takes its time, and leaves the registers to the search.
template <int Radix>
__device__ __noinline__ void keep_paths(const CombineJob job, const float* first, int row_step,
                                        int start, int shear) {
  const float* rows[Radix];
#pragma unroll
  for (int row = 0; row < Radix; ++row) rows[row] = first + row * row_step;
#pragma unroll 1
  for (int i = 0; i < starts_per_thread; ++i) {
    PathKey best = 0;
#pragma unroll 1
    for (int move = 0; move < Radix; ++move)
      best = max(best, job.key(path_sum<Radix>(rows, i, move), start + i, shear, blockIdx.y, move));
    if (best != 0) atomicMax(job.keys + job.column_of(start + i) / starts_in_group, best);
  }
}

template <int Radix, bool Last>
__global__ void __launch_bounds__(tree_threads) combine(const CombineJob job) {
  constexpr int each = Last ? starts_per_thread : 1;
  constexpr int starts = tree_threads * each;
  constexpr int pitch = starts + (Radix - 1) * (Last ? shears_per_block : 1);
  static_assert(Radix * pitch * sizeof(float) <= 48 << 10, "any GPU has this much");
  __shared__ float window[Radix * pitch];
  const int group = blockIdx.y / job.paths;
  const int path = blockIdx.y % job.paths;
  const int first_shear = blockIdx.z * shears_per_block;
  const int shears = min(job.shears - first_shear, shears_per_block);

  // Load, with no branch between the reads of four rows, so that they wait for memory together.
  constexpr int reads = (pitch + tree_threads - 1) / tree_threads;
  const int blocks = job.blocks();
#pragma unroll 1
  for (int first_row = 0; first_row < Radix; first_row += 4) {
    float values[4][reads];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int row = first_row + i;
      const int block = group * Radix + row;
      const float* from = job.from.row(min(block, blocks - 1) * job.paths + path);
      const int first = job.origin + blockIdx.x * starts + block * (job.shear + first_shear) +
                        row * path + threadIdx.x;
#pragma unroll
      for (int k = 0; k < reads; ++k) {
        const int column = first + k * tree_threads;
        const float value = __ldg(from + max(min(column, job.from.columns - 1), 0));
        values[i][k] = block < blocks && job.from.holds(column) ? value : 0;
      }
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int k = 0; k < reads; ++k) {
        const int place = threadIdx.x + k * tree_threads;
        if (k + 1 < reads || place < pitch) window[(first_row + i) * pitch + place] = values[i][k];
      }
    }
  }
  __syncthreads();

  // Add up.
  const int start = blockIdx.x * starts + threadIdx.x * each;
#pragma unroll 1
  for (int shear = 0; shear < shears; ++shear) {
    const float* rows[Radix];
#pragma unroll
    for (int row = 0; row < Radix; ++row)
      rows[row] = window + threadIdx.x * each + row * (pitch + shear);
    float best = 0;
#pragma unroll
    for (int move = 0; move < Radix; ++move) {
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const float sum = path_sum<Radix>(rows, i, move);
        best = fmaxf(best, sum);
        if (!Last && start < job.starts) job.to.row(blockIdx.y * Radix + move)[start] = sum;
      }
    }
    if (Last && best > job.bar)
      keep_paths<Radix>(job, rows[0], pitch + shear, start, first_shear + shear);
  }
}

}  // namespace

const void* measure_cells_kernel() { return reinterpret_cast<const void*>(&measure_cells); }
const void* weigh_powers_kernel() { return reinterpret_cast<const void*>(&weigh_powers); }
const void* measure_columns_kernel() { return reinterpret_cast<const void*>(&measure_columns); }
const void* measure_trends_kernel() { return reinterpret_cast<const void*>(&measure_trends); }
const void* remove_trends_kernel() { return reinterpret_cast<const void*>(&remove_trends); }
const void* widen_columns_kernel() { return reinterpret_cast<const void*>(&widen_columns); }

const void* combine_kernel(int radix, bool last) {
  if (!last) return reinterpret_cast<const void*>(&combine<16, false>);
  return reinterpret_cast<const void*>(radix == 4 ? &combine<4, true> : &combine<16, true>);
}

}  // namespace gpudyno::spectrum::cuda
