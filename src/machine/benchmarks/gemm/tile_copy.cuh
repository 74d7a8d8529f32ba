// Copies from global to shared memory that run while the threads compute.
#pragma once

#include <cstddef>

namespace gpudyno::gemm {

/// Copies `width` elements, or writes zeros if `from` is not inside its matrix. Before compute
/// capability 8.0 the thread does that itself, at once.
template <int width, typename Real>
__device__ __forceinline__ void start_copy(unsigned to, const Real* from, bool inside) {
#if __CUDA_ARCH__ >= 800
  constexpr int bytes = width * sizeof(Real);
  // Only 16-byte copies may pass by L1.
  if constexpr (bytes == 16) {
    asm volatile(
        "{ .reg .pred outside; setp.eq.u32 outside, %2, 0;"
        "  cp.async.cg.shared.global.L2::128B [%0], [%1], 16, outside; }" ::"r"(to),
        "l"(from), "r"(int{inside}));
  } else {
    asm volatile(
        "{ .reg .pred outside; setp.eq.u32 outside, %2, 0;"
        "  cp.async.ca.shared.global.L2::128B [%0], [%1], %3, outside; }" ::"r"(to),
        "l"(from), "r"(int{inside}), "n"(bytes));
  }
#else
  struct alignas(width * sizeof(Real)) Packet {
    Real elements[width];
  };
  *static_cast<Packet*>(__cvta_shared_to_generic(to)) =
      inside ? *reinterpret_cast<const Packet*>(from) : Packet{};
#endif
}

/// The copies that this thread has started since the last call become a group.
__device__ __forceinline__ void close_copy_group() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits until all of the block's groups but the `newest` have arrived.
template <int newest>
__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(newest) : "memory");
#endif
  __syncthreads();
}

/// Where a tile of `rows` × `columns` lies in shared memory, and how threads share its copy:
/// `across` of them stand side by side, and each takes `width` elements at a time.
struct TileLayout {
  int rows;
  int columns;
  int row_pitch;
  int column_pitch;
  int width;
  int across;
};

/// One thread's part in copying tile after tile of a matrix.
template <typename Real, int threads, TileLayout layout>
class TileCopy {
 public:
  /// The first tile starts at (`row`, `column`) of a matrix of `rows` × `columns`.
  __device__ TileCopy(Real* shared, const Real* matrix, int pitch, int rows, int columns, int row,
                      int column)
      : pitch_(pitch) {
    const int y = threadIdx.x / layout.across;
    const int x = threadIdx.x % layout.across * layout.width;
    from_ = matrix + (row + y) * pitch_ + column + x;
    to_ = __cvta_generic_to_shared(shared + y * layout.row_pitch + x * layout.column_pitch);
    rows_left_ = rows - row - y;
    columns_left_ = columns - column - x;
  }

  /// `stage` is the distance in elements from the constructor's `shared`.
  __device__ __forceinline__ void start(int stage) const {
#pragma unroll
    for (int y = 0; y < layout.rows; y += down) {
#pragma unroll
      for (int x = 0; x < layout.columns; x += layout.across * layout.width) {
        const int at = stage + y * layout.row_pitch + x * layout.column_pitch;
        start_copy<layout.width>(to_ + at * sizeof(Real), from_ + y * pitch_ + x,
                                 y < rows_left_ && x < columns_left_);
      }
    }
  }

  __device__ void move_right() {
    from_ += layout.columns;
    columns_left_ -= layout.columns;
  }

  __device__ void move_down() {
    from_ += layout.rows * pitch_;
    rows_left_ -= layout.rows;
  }

 private:
  static constexpr int down = threads / layout.across;
  static_assert(threads % layout.across == 0 && layout.rows % down == 0);
  static_assert(layout.columns % (layout.across * layout.width) == 0);
  static_assert(layout.width == 1 || layout.column_pitch == 1);

  std::size_t pitch_;
  const Real* from_;
  unsigned to_;
  int rows_left_;
  int columns_left_;
};

}  // namespace gpudyno::gemm
