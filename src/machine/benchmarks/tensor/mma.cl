// The GEMM of halves on tensor cores, for CUDA without cuBLAS.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750

// sums += 16 rows × 8 columns over 16 values of k. A thread holds four values of each of two rows
// and of one column; which values of k they are does not matter, as long as they match.
DEVICE_INLINE void tensor_step(float (&sums)[4], uint2 upper, uint2 lower, uint2 column) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y));
#else
  const auto half_step = [&](u32 upper_pair, u32 lower_pair, u32 column_pair) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper_pair), "r"(lower_pair), "r"(column_pair));
  };
  half_step(upper.x, lower.x, column.x);
  half_step(upper.y, lower.y, column.y);
#endif
}

// A warp takes 64 × 64. A slab is 32 values of k for the block's rows of a and then of b; while one
// is multiplied, the next comes through registers into the other half of shared memory.
extern "C" __global__ void __launch_bounds__(TENSOR_THREADS)
    multiply_tensor(float* RESTRICT c, const uint4* RESTRICT a, const uint4* RESTRICT b, u32 n) {
  static_assert(TENSOR_ROWS / 64 * (TENSOR_COLUMNS / 64) * 32 == TENSOR_THREADS);
  const u32 warp = thread_index() / 32;
  const u32 group = thread_index() % 32 / 4;
  const u32 member = thread_index() % 4;
  // Blocks that run together lie in a band of 16 tiles, whose rows fit in L2.
  const u32 bands_blocks = 16 * (n / TENSOR_COLUMNS);
  const u32 tile_i = block_index() / bands_blocks * 16 + block_index() % 16;
  const u32 block_i = tile_i * TENSOR_ROWS;
  const u32 block_j = block_index() % bands_blocks / 16 * TENSOR_COLUMNS;
  const u32 warp_i = warp % 2 * 64;
  const u32 warp_j = warp / 2 * 64;
  const u32 slab_count = n / TENSOR_SLAB;

  static_assert(TENSOR_SLAB * 2 == 4 * sizeof(uint4));
  constexpr u32 rows_a_step = TENSOR_THREADS / 4;
  constexpr u32 a_steps = TENSOR_ROWS / rows_a_step;
  constexpr u32 steps = a_steps + TENSOR_COLUMNS / rows_a_step;
  __shared__ uint4 slabs[2][steps * TENSOR_THREADS];
  const uint4* a_rows = a + 4 * block_i + thread_index();
  const uint4* b_rows = b + 4 * block_j + thread_index();
  uint4 coming[steps];
  const auto fetch = [&](u32 slab) {
    _Pragma("unroll") for (u32 step = 0; step < steps; ++step) {
      coming[step] = step < a_steps ? a_rows[4 * n * slab + step * TENSOR_THREADS]
                                    : b_rows[4 * n * slab + (step - a_steps) * TENSOR_THREADS];
    }
  };

  float sums[4][8][4] = {};
  fetch(0);
  for (u32 slab = 0; slab < slab_count; ++slab) {
    uint4* shared = slabs[slab % 2];
    _Pragma("unroll") for (u32 step = 0; step < steps; ++step) {
      shared[step * TENSOR_THREADS + thread_index()] = coming[step];
    }
    sync_threads();
    fetch(min(slab + 1, slab_count - 1));

    uint4 rows[8];
    _Pragma("unroll") for (u32 i = 0; i < 8; ++i) {
      rows[i] = shared[4 * (warp_i + 8 * i + group) + member];
    }
    _Pragma("unroll") for (u32 j = 0; j < 8; ++j) {
      const uint4 column = shared[4 * (TENSOR_ROWS + warp_j + 8 * j + group) + member];
      _Pragma("unroll") for (u32 i = 0; i < 4; ++i) {
        const uint4 upper = rows[2 * i];
        const uint4 lower = rows[2 * i + 1];
        tensor_step(sums[i][j], {upper.x, upper.y}, {lower.x, lower.y}, {column.x, column.y});
        tensor_step(sums[i][j], {upper.z, upper.w}, {lower.z, lower.w}, {column.z, column.w});
      }
    }
  }

  const u32 first_i = block_i + warp_i;
  const u32 first_j = block_j + warp_j;
  _Pragma("unroll") for (u32 i = 0; i < 4; ++i) {
    _Pragma("unroll") for (u32 j = 0; j < 8; ++j) {
      _Pragma("unroll") for (u32 part = 0; part < 4; ++part) {
        c[(first_j + 8 * j + 2 * member + part % 2) * n + first_i + 16 * i + group + part / 2 * 8] =
            sums[i][j][part];
      }
    }
  }
}

#endif
