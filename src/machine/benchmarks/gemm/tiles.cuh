// How a block's threads share a tile of c, which they keep in registers. A Tile says where a and b
// lie in a stage of shared memory, loads a Fragment of them, multiplies it, and visits its sums.
#pragma once

#include "machine/benchmarks/gemm/tile_copy.cuh"

namespace gpudyno::gemm {

/// The terms of each sum that one stage holds.
constexpr int stage_depth = 16;
constexpr int stages = 3;

/// Plain f32 arithmetic. A thread has 8 × 8 or 8 × 4 sums, in squares of 4 × 4 that lie apart,
/// so that a warp's 16-byte loads are neighbours.
template <int tile_columns>
class FmaTile {
  static constexpr int tile_rows = 64;
  static constexpr int own_rows = 8;
  static constexpr int own_columns = tile_columns / 16;
  static constexpr int lanes_down = 4;
  static constexpr int lanes_across = 32 / lanes_down;
  static constexpr int warps_across = tile_columns / (own_columns * lanes_across);
  // a is transposed on its way in, 8 terms of 4 rows by each warp. The padding spreads those over
  // all 32 banks.
  static constexpr int a_pitch = tile_rows + 4;
  static_assert(a_pitch % 32 == 4);

 public:
  using Real = float;
  static constexpr int rows = tile_rows;
  static constexpr int columns = tile_columns;
  static constexpr int threads = rows * columns / (own_rows * own_columns);
  static constexpr int resident_blocks = 3;
  static constexpr int fragment_depth = 1;
  static constexpr int b_start = stage_depth * a_pitch;
  static constexpr int stage_elements = b_start + stage_depth * columns;

  template <int width>
  static constexpr TileLayout a_layout{rows, stage_depth, 1, a_pitch, 1, 8};
  template <int width>
  static constexpr TileLayout b_layout{stage_depth, columns, columns, 1, width, columns / 4};

  struct Fragment {
    alignas(16) float a[own_rows];
    alignas(16) float b[own_columns];
  };

  __device__ FmaTile() {
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    // Four neighbouring lanes form a square, so that each pair can be served by one broadcast.
    row_ = warp / warps_across * own_rows * lanes_down +
           (lane / (2 * lanes_across) * 2 + lane % 2) * 4;
    column_ = warp % warps_across * own_columns * lanes_across + lane / 2 % lanes_across * 4;
  }

  __device__ __forceinline__ void load(Fragment& fragment, const float* stage, int step) const {
    const auto load_four = [](float* to, const float* from) {
      *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(from);
    };
#pragma unroll
    for (int i = 0; i < own_rows; i += 4) {
      load_four(&fragment.a[i], &stage[step * a_pitch + row_ + i * lanes_down]);
    }
#pragma unroll
    for (int j = 0; j < own_columns; j += 4) {
      load_four(&fragment.b[j], &stage[b_start + step * columns + column_ + j * lanes_across]);
    }
  }

  /// Back and forth, so that each FMA shares an operand with the last and reads one register less.
  __device__ __forceinline__ void multiply(const Fragment& fragment) {
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
#pragma unroll
      for (int turn = 0; turn < own_columns; ++turn) {
        const int j = i % 2 == 0 ? turn : own_columns - 1 - turn;
        sums_[i][j] = fmaf(fragment.a[i], fragment.b[j], sums_[i][j]);
      }
    }
  }

  /// One by one: a 16-byte store would tie its sums to register banks that clash in the FMAs.
  __device__ __forceinline__ void visit(const auto& see) const {
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
#pragma unroll
      for (int j = 0; j < own_columns; ++j) {
        see(row_ + i / 4 * 4 * lanes_down + i % 4, column_ + j / 4 * 4 * lanes_across + j % 4,
            sums_[i][j]);
      }
    }
  }

 private:
  float sums_[own_rows][own_columns] = {};
  int row_;
  int column_;
};

/// A warp's 16 × 8 sums += (16 × 4) × (4 × 8). Lane 4g + t holds a[g][t], a[g + 8][t] and b[t][g],
/// and the sums of rows g and g + 8 in columns 2t and 2t + 1.
__device__ __forceinline__ void warp_multiply(double (&sums)[4], const double (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[2 * half]), "+d"(sums[2 * half + 1])
        : "d"(a[half]), "d"(b));
  }
#else
  // No f64 tensor cores: the same GEMM by shuffles.
  const int lane = threadIdx.x % 32;
#pragma unroll 1
  for (int t = 0; t < 4; ++t) {
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      sums[e] = fma(__shfl_sync(~0U, a[e / 2], lane / 4 * 4 + t),
                    __shfl_sync(~0U, b, (lane % 4 * 2 + e % 2) * 4 + t), sums[e]);
    }
  }
#endif
}

/// f64 on tensor cores. Each of four warps has a quarter of the tile.
template <int tile_rows>
class TensorTile {
  static constexpr int tile_columns = 64;
  static constexpr int warp_rows = tile_rows / 2;
  static constexpr int warp_columns = 32;
  static constexpr int warps_across = tile_columns / warp_columns;
  // Half a warp loads 4 × 4 doubles at a time. The padding spreads those over all banks.
  static constexpr int a_pitch = stage_depth + 4;
  static constexpr int b_pitch = tile_columns + 4;
  static_assert(a_pitch % 16 == 4 && b_pitch % 16 == 4);

 public:
  using Real = double;
  static constexpr int rows = tile_rows;
  static constexpr int columns = tile_columns;
  static constexpr int threads = rows / warp_rows * warps_across * 32;
  static constexpr int resident_blocks = tile_rows > 64 ? 2 : 3;
  static constexpr int fragment_depth = 4;
  static constexpr int b_start = rows * a_pitch;
  static constexpr int stage_elements = b_start + stage_depth * b_pitch;

  template <int width>
  static constexpr TileLayout a_layout{rows, stage_depth, a_pitch, 1, width, stage_depth / width};
  template <int width>
  static constexpr TileLayout b_layout{stage_depth, columns, b_pitch, 1, width, columns / width};

  struct Fragment {
    double a[warp_rows / 16][2];
    double b[warp_columns / 8];
  };

  __device__ __forceinline__ void load(Fragment& fragment, const double* stage, int step) const {
#pragma unroll
    for (int i = 0; i < warp_rows / 8; ++i) {
      fragment.a[i / 2][i % 2] = stage[(row_ + 8 * i + g_) * a_pitch + step + t_];
    }
#pragma unroll
    for (int j = 0; j < warp_columns / 8; ++j) {
      fragment.b[j] = stage[b_start + (step + t_) * b_pitch + column_ + 8 * j + g_];
    }
  }

  __device__ __forceinline__ void multiply(const Fragment& fragment) {
#pragma unroll
    for (int i = 0; i < warp_rows / 16; ++i) {
#pragma unroll
      for (int j = 0; j < warp_columns / 8; ++j)
        warp_multiply(sums_[i][j], fragment.a[i], fragment.b[j]);
    }
  }

  __device__ __forceinline__ void visit(const auto& see) const {
#pragma unroll
    for (int i = 0; i < warp_rows / 8; ++i) {
#pragma unroll
      for (int j = 0; j < warp_columns / 4; ++j) {
        see(row_ + 8 * i + g_, column_ + j / 2 * 8 + 2 * t_ + j % 2,
            sums_[i / 2][j / 2][i % 2 * 2 + j % 2]);
      }
    }
  }

 private:
  double sums_[warp_rows / 16][warp_columns / 8][4] = {};
  int row_ = threadIdx.x / 32 / warps_across * warp_rows;
  int column_ = threadIdx.x / 32 % warps_across * warp_columns;
  int g_ = threadIdx.x % 32 / 4;
  int t_ = threadIdx.x % 4;
};

}  // namespace gpudyno::gemm
