// The pulse search. A block keeps one segment of a few columns in shared memory, and a thread folds
// two columns at one period.
//
// No profile is stored. A value of a halved profile is the sum of two of the profile before, so the
// values form binary trees, which a thread walks depth first with one partial sum and one maximum
// for each level in its registers. The roots are the last profile, and the middle value that each
// odd width leaves over. Neighbouring periods have nearly the same trees, and read nearly the same
// rows, so a warp stays together and meets few bank conflicts.
#include <cfloat>

#include "device/cuda/sm_limits.cuh"
#include "spectrum/detect/cuda/sweep_kernels.hpp"
#include "spectrum/fft/cuda/ptx.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

__device__ __forceinline__ float2 plus(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }

/// Positions count bytes of shared memory.
template <int Halvings>
class FoldWalk {
 public:
  __device__ __forceinline__ FoldWalk(const Period& period, unsigned row_bytes)
      : terms_(period.terms), width_(period.width), row_bytes_(row_bytes) {
#pragma unroll
    for (int j = 0; j < 4; ++j) starts_[j] = period.starts[j] * row_bytes;
  }

  /// Fills `largest` for the pair of columns at `first`.
  __device__ __forceinline__ void run(unsigned first, unsigned halvings) {
    if (width_ % 2 == 1) value<0>(first + width_ / 2 * row_bytes_);
#pragma unroll 1
    for (unsigned level = 1; level <= halvings; ++level) {
      const unsigned width = width_ >> level;
      const unsigned begin = level == halvings ? 0 : width / 2;
      const unsigned end = level == halvings ? width : width - width / 2;
#pragma unroll 1
      for (unsigned root = begin; root < end; ++root) {
        if (level == 1) {
          value<1>(first + root * row_bytes_);
        } else {
          tree(first + root * row_bytes_, level);
        }
      }
    }
  }

  float2 largest[Halvings + 1] = {};

 private:
  __device__ __forceinline__ static float2 load(unsigned at) {
    return *reinterpret_cast<const float2*>(reinterpret_cast<const char*>(shared_memory()) + at);
  }

  /// From a value of this level to the one that halving adds to it.
  __device__ __forceinline__ unsigned partner(int level) const {
    return ((width_ >> level) + 1) / 2 * row_bytes_;
  }

  __device__ __forceinline__ float2 noted(int level, float2 sum) {
    largest[level] = {fmaxf(largest[level].x, sum.x), fmaxf(largest[level].y, sum.y)};
    return sum;
  }

  template <int Level>
  __device__ __forceinline__ float2 value(unsigned at) {
    if constexpr (Level == 0) {
      float2 sum = plus(plus(load(at), load(at + starts_[0])), load(at + starts_[1]));
      if (terms_ > 3) sum = plus(sum, load(at + starts_[2]));
      if (terms_ > 4) sum = plus(sum, load(at + starts_[3]));
      return noted(0, sum);
    } else {
      const float2 left = value<Level - 1>(at);
      return noted(Level, plus(left, value<Level - 1>(at + partner(Level - 1))));
    }
  }

  /// The two lowest levels are unrolled. Above them, the bits of a counter say which way to go.
  __device__ __forceinline__ void tree(unsigned at, unsigned top) {
    float2 left[Halvings] = {};
#pragma unroll 1
    for (unsigned path = 0; path < 1U << top; path += 4) {
      float2 sum = value<2>(at);
#pragma unroll
      for (int level = 2; level < Halvings; ++level) {
        // Stored on both ways, or the compiler would make one store with a variable index.
        const float2 waiting = left[level];
        left[level] = sum;
        if ((path >> level & 1) == 0) {
          at += partner(level);
          break;
        }
        sum = noted(level + 1, plus(waiting, sum));
        at -= partner(level);
      }
    }
  }

  unsigned terms_;
  unsigned width_;
  unsigned row_bytes_;
  unsigned starts_[4];
};

/// Fills shared memory with power / mean - 1, or with zeros where the mean is 0 or not finite.
__device__ __forceinline__ void load_series(const FoldLaunch& launch, unsigned segment,
                                            unsigned first_column) {
  const FoldJob& job = launch.job;
  const unsigned column = threadIdx.x % launch.columns;
  const unsigned first_row = threadIdx.x / launch.columns;
  const unsigned step = fold_threads / launch.columns;
  const float* power = job.power + std::size_t{segment} * job.stride * job.pitch +
                       min(first_column + column, job.columns - 1);

  double sum = 0;
  for (unsigned row = first_row; row < job.rows; row += step) sum += power[row * job.pitch];
  for (unsigned distance = launch.columns; distance < 32; distance *= 2) {
    sum += __shfl_xor_sync(~0U, sum, distance);
  }
  auto* sums = reinterpret_cast<double*>(shared_memory());
  sums[threadIdx.x] = sum;
  __syncthreads();
  sum = 0;
  for (unsigned at = column; at < fold_threads; at += 32) sum += sums[at];
  __syncthreads();

  const auto mean = static_cast<float>(sum / job.rows);
  const bool usable = mean > 0 && mean <= FLT_MAX;
  auto* series = reinterpret_cast<float*>(shared_memory());
  for (unsigned row = first_row; row < job.rows; row += step) {
    series[row * launch.columns + column] = usable ? (power[row * job.pitch] - mean) / mean : 0;
  }
  __syncthreads();
}

template <int Halvings, int Blocks>
__global__ void __launch_bounds__(fold_threads, resident_blocks(fold_threads, Blocks))
    fold_columns(const FoldLaunch launch) {
  const FoldJob& job = launch.job;
  const unsigned groups = (job.columns + launch.columns - 1) / launch.columns;
  const unsigned segment = blockIdx.x / groups;
  const unsigned first_column = blockIdx.x % groups * launch.columns;
  load_series(launch, segment, first_column);

  // Fold.
  const unsigned pairs = launch.columns / 2;
  const unsigned pair = threadIdx.x % pairs;
  float best[2] = {1, 1};
  unsigned best_number[2] = {};
#pragma unroll 1
  for (unsigned index = threadIdx.x / pairs; index < job.period_count;
       index += fold_threads / pairs) {
    const Period& period = job.periods[index];
    FoldWalk<Halvings> walk(period, pairs * sizeof(float2));
    walk.run(pair * sizeof(float2), job.halvings);
#pragma unroll
    for (unsigned level = 0; level <= Halvings; ++level) {
      if (level > job.halvings) break;
      const float weight = period.weights[level];
      const float scores[2] = {walk.largest[level].x * weight, walk.largest[level].y * weight};
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        if (scores[i] > best[i]) best_number[i] = index * folds_per_period + level;
        best[i] = fmaxf(best[i], scores[i]);
      }
    }
  }

  // Report. A maximum does not depend on the order in which threads offer their keys.
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const unsigned column = first_column + 2 * pair + i;
    if (best[i] > 1 && column < job.columns) {
      atomicMax(job.keys + std::size_t{segment} * job.columns + column,
                FoldKey{__float_as_uint(best[i])} << 32 | ~best_number[i]);
    }
  }
}

}  // namespace

// Shallower trees take fewer registers, so more blocks run at once.
const void* fold_columns_kernel(unsigned halvings) {
  return halvings <= 5 ? reinterpret_cast<const void*>(&fold_columns<5, 4>)
                       : reinterpret_cast<const void*>(&fold_columns<max_halvings, 3>);
}

}  // namespace gpudyno::spectrum::cuda
