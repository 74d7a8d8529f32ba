// The two lower variants of the ladder. A launch does `steps` terms of a block of `rows` ×
// `columns` elements; the `_at` say where that starts in each matrix, whose rows are n, k and n
// long.

#define GEMM_PARAMETERS(Real)                                                                      \
  GLOBAL Real *RESTRICT c, GLOBAL const Real *RESTRICT a, GLOBAL const Real *RESTRICT b, u64 c_at, \
      u64 a_at, u64 b_at, u32 rows, u32 columns, u32 steps, u32 n, u32 k, u32 adding

DEVICE_INLINE u32 gemm_row(u32 columns) {
  const u32 across = (columns + GEMM_TILE - 1) / GEMM_TILE;
  return block_index() / across * GEMM_TILE + thread_index() / GEMM_TILE;
}

DEVICE_INLINE u32 gemm_column(u32 columns) {
  const u32 across = (columns + GEMM_TILE - 1) / GEMM_TILE;
  return block_index() % across * GEMM_TILE + thread_index() % GEMM_TILE;
}

// Every term costs two loads from global memory.
#define GEMM_NAIVE(name, Real)                                                          \
  KERNEL name(GEMM_PARAMETERS(Real)) {                                                  \
    const u32 row = gemm_row(columns);                                                  \
    const u32 column = gemm_column(columns);                                            \
    if (row >= rows || column >= columns) return;                                       \
    a += a_at + (u64)row * k;                                                           \
    b += b_at + column;                                                                 \
    c += c_at + (u64)row * n + column;                                                  \
    Real sum = 0;                                                                       \
    for (u32 step = 0; step < steps; ++step) sum = fma(a[step], b[(u64)step * n], sum); \
    *c = adding ? *c + sum : sum;                                                       \
  }

// A block loads a square of each input once, and uses each element GEMM_TILE times.
#define GEMM_TILED(name, Real)                                                               \
  KERNEL name(GEMM_PARAMETERS(Real)) {                                                       \
    SHARED Real tile_a[GEMM_TILE][GEMM_TILE];                                                \
    SHARED Real tile_b[GEMM_TILE][GEMM_TILE];                                                \
    const u32 y = thread_index() / GEMM_TILE;                                                \
    const u32 x = thread_index() % GEMM_TILE;                                                \
    const u32 row = gemm_row(columns);                                                       \
    const u32 column = gemm_column(columns);                                                 \
    Real sum = 0;                                                                            \
    for (u32 step = 0; step < steps; step += GEMM_TILE) {                                    \
      tile_a[y][x] = row < rows && step + x < steps ? a[a_at + (u64)row * k + step + x] : 0; \
      tile_b[y][x] =                                                                         \
          column < columns && step + y < steps ? b[b_at + (u64)(step + y) * n + column] : 0; \
      sync_threads();                                                                        \
      for (u32 i = 0; i < GEMM_TILE; ++i) sum = fma(tile_a[y][i], tile_b[i][x], sum);        \
      sync_threads();                                                                        \
    }                                                                                        \
    if (row >= rows || column >= columns) return;                                            \
    c += c_at + (u64)row * n + column;                                                       \
    *c = adding ? *c + sum : sum;                                                            \
  }

GEMM_NAIVE(naive_f32, float)
GEMM_TILED(tiled_f32, float)
#ifdef HAS_F64
GEMM_NAIVE(naive_f64, double)
GEMM_TILED(tiled_f64, double)
#endif
