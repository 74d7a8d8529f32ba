// C = A B in f16 on tensor cores, with sums in f16 and B stored column by column. Each warp makes
// one fragment of C.
#include <cublas_v2.h>
#include <mma.h>

#include <iostream>
#include <string>

using namespace nvcuda;

#define WMMA_M 16
#define WMMA_N 16
#define WMMA_K 16
#define WARP_SIZE 32

inline __device__ __host__ size_t div_ceil(size_t a, size_t b) { return (a + b - 1) / b; }

template <int WARPS_M, int WARPS_N>
static __global__ void hgemm_wmma(const half* __restrict__ A, const half* __restrict__ B,
                                  half* __restrict__ C, size_t M, size_t N, size_t K) {
  const size_t warp = threadIdx.x / WARP_SIZE;
  const size_t row = (blockIdx.y * WARPS_M + warp / WARPS_N) * WMMA_M;
  const size_t column = (blockIdx.x * WARPS_N + warp % WARPS_N) * WMMA_N;
  if (row >= M || column >= N) return;
  wmma::fragment<wmma::accumulator, WMMA_M, WMMA_N, WMMA_K, half> sums;
  wmma::fill_fragment(sums, 0.0);
  for (size_t i = 0; i < div_ceil(K, WMMA_K); ++i) {
    wmma::fragment<wmma::matrix_a, WMMA_M, WMMA_N, WMMA_K, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, WMMA_M, WMMA_N, WMMA_K, half, wmma::col_major> b;
    wmma::load_matrix_sync(a, A + row * K + i * WMMA_K, K);
    wmma::load_matrix_sync(b, B + i * WMMA_K + column * K, K);
    wmma::mma_sync(sums, a, b, sums);
  }
  wmma::store_matrix_sync(C + row * N + column, sums, N, wmma::mem_row_major);
}

void hgemm(half* A, half* B, half* C, size_t M, size_t N, size_t K) {
  constexpr int down = 2, across = 2;
  dim3 block(WARP_SIZE * down * across);
  dim3 grid(div_ceil(N, WMMA_N * across), div_ceil(M, WMMA_M * down));
  hgemm_wmma<down, across><<<grid, block>>>(A, B, C, M, N, K);
}

int main() {
  const size_t size = 4096;
  half* matrices;
  cudaMalloc(&matrices, 3 * sizeof(half) * size * size);
  hgemm(matrices, matrices + size * size, matrices + 2 * size * size, size, size, size);
  std::cout << std::string(cudaGetErrorString(cudaDeviceSynchronize())) << "\n";
}
