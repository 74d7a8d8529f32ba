// A tile of 64 × 64 a block, and 4 × 4 a thread.
KERNEL multiply_plain(GLOBAL float* RESTRICT c, GLOBAL const float* RESTRICT a,
                      GLOBAL const float* RESTRICT b, u32 n) {
  SHARED float a_tile[16][PLAIN_TILE + 1];
  SHARED float b_tile[16][PLAIN_TILE + 1];
  const u32 first_i = block_index() % (n / PLAIN_TILE) * PLAIN_TILE;
  const u32 first_j = block_index() / (n / PLAIN_TILE) * PLAIN_TILE;
  const u32 x = thread_index() % 16;
  const u32 y = thread_index() / 16;
  float sums[4][4] = {{0}};
  for (u32 first_k = 0; first_k < n; first_k += 16) {
    for (u32 row = y; row < PLAIN_TILE; row += 16) {
      a_tile[x][row] = a[(first_i + row) * n + first_k + x];
      b_tile[x][row] = b[(first_j + row) * n + first_k + x];
    }
    sync_threads();
    _Pragma("unroll") for (u32 k = 0; k < 16; ++k) {
      _Pragma("unroll") for (u32 j = 0; j < 4; ++j) {
        _Pragma("unroll") for (u32 i = 0; i < 4; ++i) {
          sums[j][i] = fma(a_tile[k][x + 16 * i], b_tile[k][y + 16 * j], sums[j][i]);
        }
      }
    }
    sync_threads();
  }
  _Pragma("unroll") for (u32 j = 0; j < 4; ++j) {
    _Pragma("unroll") for (u32 i = 0; i < 4; ++i) {
      c[(first_j + y + 16 * j) * n + first_i + x + 16 * i] = sums[j][i];
    }
  }
}

// A block a column. It poisons what it has read, so that the next GEMM must write it afresh.
KERNEL check_gemm(GLOBAL float* RESTRICT c, u32 n, u32 integers,
                  GLOBAL const u32* RESTRICT expected, GLOBAL u32* RESTRICT verified) {
  SHARED u32 sums[TENSOR_THREADS];
  GLOBAL float4* column = (GLOBAL float4*)(c + block_index() * n);
  const float poison = float_of_bits(TENSOR_POISON);
  u32 sum = 0;
  for (u32 i = thread_index(); i < n / 4; i += TENSOR_THREADS) {
    const float4 four = column[i];
    sum += checksum_term(four.x, integers, 4 * i) + checksum_term(four.y, integers, 4 * i + 1) +
           checksum_term(four.z, integers, 4 * i + 2) + checksum_term(four.w, integers, 4 * i + 3);
    column[i] = make_float4(poison, poison, poison, poison);
  }
  sums[thread_index()] = sum;
  for (u32 half_of = TENSOR_THREADS / 2; half_of > 0; half_of /= 2) {
    sync_threads();
    if (thread_index() < half_of) sums[thread_index()] += sums[thread_index() + half_of];
  }
  if (thread_index() == 0 && sums[0] == expected[block_index()]) verified[block_index()] += 1;
}
