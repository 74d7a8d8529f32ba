// One pipeline for both types: tiles of a and b stream through a ring of stages in shared memory,
// and fragments of those through two sets of registers, so that no arithmetic waits for a load.
#include <cstdint>

#include "device/cuda/sm_limits.cuh"
#include "machine/benchmarks/gemm/tiles.cuh"
#include "machine/benchmarks/gemm/tuned_kernels.hpp"

namespace gpudyno::gemm {
namespace {

__host__ __device__ constexpr int tiles_over(int length, int tile) {
  return (length + tile - 1) / tile;
}

/// A reduction needs no load, and so no registers to wait in. No other thread shares the element.
template <typename Real>
__device__ __forceinline__ void add_to(Real* element, Real value) {
#if __CUDA_ARCH__ >= 600
  atomicAdd(element, value);
#else
  *element += value;
#endif
}

/// `width` elements are copied at a time, so rows must start at multiples of that.
template <typename Tile, int width>
__global__ void __launch_bounds__(Tile::threads,
                                  resident_blocks(Tile::threads, Tile::resident_blocks))
    multiply_tiles(TunedTask<typename Tile::Real> task) {
  using Real = typename Tile::Real;
  extern __shared__ float4 shared_memory[];
  Real* const ring = reinterpret_cast<Real*>(shared_memory);
  constexpr int last_stage = (stages - 1) * Tile::stage_elements;
  constexpr int fragments = stage_depth / Tile::fragment_depth;
  static_assert(fragments % 2 == 0, "each stage must start with the same set of registers");

  // Place: blocks go down bands of 8 tiles, so that those running together share much in L2.
  constexpr int band = 8;
  const unsigned band_blocks = band * tiles_over(task.n, Tile::columns);
  const int band_start = blockIdx.x / band_blocks * band;
  const int height = min(band, tiles_over(task.m, Tile::rows) - band_start);
  const int row = (band_start + blockIdx.x % band_blocks % height) * Tile::rows;
  const int column = blockIdx.x % band_blocks / height * Tile::columns;

  // Fill all stages but one. Past the end of a matrix come zeros.
  TileCopy<Real, Tile::threads, Tile::template a_layout<width>> a(ring, task.a, task.a_pitch,
                                                                  task.m, task.k, row, 0);
  TileCopy<Real, Tile::threads, Tile::template b_layout<width>> b(
      ring + Tile::b_start, task.b, task.pitch, task.k, task.n, 0, column);
#pragma unroll
  for (int stage = 0; stage < last_stage; stage += Tile::stage_elements) {
    a.start(stage);
    b.start(stage);
    close_copy_group();
    a.move_right();
    b.move_down();
  }
  await_copies<stages - 2>();

  // Multiply one stage while the one before it is refilled.
  Tile tile;
  typename Tile::Fragment fragment[2];
  int reading = 0;
  int writing = last_stage;
  tile.load(fragment[0], ring, 0);
#pragma unroll 1
  for (int left = task.k; left > 0; left -= stage_depth) {
#pragma unroll
    for (int i = 0; i < fragments; ++i) {
      if (i == fragments - 1) {
        await_copies<stages - 2>();
        writing = reading;
        reading = reading == last_stage ? 0 : reading + Tile::stage_elements;
      }
      tile.load(fragment[(i + 1) % 2], ring + reading, (i + 1) % fragments * Tile::fragment_depth);
      if (i == 0) {
        a.start(writing);
        a.move_right();
      }
      if (i == fragments / 4) {
        b.start(writing);
        b.move_down();
        close_copy_group();
      }
      tile.multiply(fragment[i % 2]);
    }
  }

  // Store.
  tile.visit([&](int y, int x, Real sum) {
    if (row + y >= task.m || column + x >= task.n) return;
    Real* const element = task.c + std::size_t(row + y) * task.pitch + column + x;
    if (task.adding) {
      add_to(element, sum);
    } else {
      *element = sum;
    }
  });
}

template <typename Tile>
constexpr int ring_bytes = stages * Tile::stage_elements * sizeof(typename Tile::Real);

template <typename Tile>
std::int64_t count_tiles(const TunedTask<typename Tile::Real>& task) {
  return std::int64_t{tiles_over(task.m, Tile::rows)} * tiles_over(task.n, Tile::columns);
}

template <typename Tile>
cudaError_t launch_tiles(const TunedTask<typename Tile::Real>& task, cudaStream_t stream) {
  constexpr int wide = 16 / sizeof(typename Tile::Real);
  const auto in_packets = [](const void* matrix, int pitch, int columns) {
    return reinterpret_cast<std::uintptr_t>(matrix) % 16 == 0 && (pitch | columns) % wide == 0;
  };
  const bool aligned =
      in_packets(task.b, task.pitch, task.n) &&
      (Tile::template a_layout<wide>.width == 1 || in_packets(task.a, task.a_pitch, task.k));
  const auto kernel = aligned ? multiply_tiles<Tile, wide> : multiply_tiles<Tile, 1>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, ring_bytes<Tile>);
  kernel<<<count_tiles<Tile>(task), Tile::threads, ring_bytes<Tile>, stream>>>(task);
  return cudaGetLastError();
}

/// Large tiles are faster, unless they leave SMs idle or hang far over the edge.
/// `small_speed` is the small tile's share of the large one's rate, as measured on an H100.
template <typename Large, typename Small>
cudaError_t launch_better(const TunedTask<typename Large::Real>& task, TunedGpu gpu,
                          double small_speed, cudaStream_t stream) {
  if (ring_bytes<Small> > gpu.shared_bytes) return cudaErrorNotSupported;
  const auto busiest = [&](std::int64_t tiles, int elements) {
    return (tiles + gpu.multiprocessors - 1) / gpu.multiprocessors * elements;
  };
  const bool large = ring_bytes<Large> <= gpu.shared_bytes &&
                     small_speed * busiest(count_tiles<Large>(task), Large::rows * Large::columns) <
                         busiest(count_tiles<Small>(task), Small::rows * Small::columns);
  return large ? launch_tiles<Large>(task, stream) : launch_tiles<Small>(task, stream);
}

}  // namespace

cudaError_t launch_tuned(const TunedTask<float>& task, TunedGpu gpu, cudaStream_t stream) {
  return launch_better<FmaTile<128>, FmaTile<64>>(task, gpu, 0.88, stream);
}

cudaError_t launch_tuned(const TunedTask<double>& task, TunedGpu gpu, cudaStream_t stream) {
  return launch_better<TensorTile<128>, TensorTile<64>>(task, gpu, 0.93, stream);
}

}  // namespace gpudyno::gemm
