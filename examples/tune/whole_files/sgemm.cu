// C = alpha A B + beta C in f32. A block makes a BM × BN tile, a warp WM × WN of it, and a thread
// patches of TM × TN.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <string>

#define CEIL_DIV(A, B) (((A) + (B) - 1) / (B))
const int WARPSIZE = 32;

namespace tiles {

template <const int BM, const int BN, const int BK, const int THREADS>
__device__ void fetch(int N, int K, const float* A, const float* B, float* As, float* Bs) {
  for (int at = threadIdx.x * 4; at < BM * BK; at += THREADS * 4) {
    const float4 four = reinterpret_cast<const float4*>(&A[at / BK * K + at % BK])[0];
    float* to = As + at % BK * BM + at / BK;
    to[0] = four.x, to[BM] = four.y, to[2 * BM] = four.z, to[3 * BM] = four.w;
  }
  for (int at = threadIdx.x * 4; at < BK * BN; at += THREADS * 4) {
    reinterpret_cast<float4*>(&Bs[at])[0] =
        reinterpret_cast<const float4*>(&B[at / BN * N + at % BN])[0];
  }
}

}  // namespace tiles

template <const int BM, const int BN, const int BK, const int WM, const int WN, const int WNITER,
          const int TM, const int TN, const int NUM_THREADS>
__global__ void __launch_bounds__(NUM_THREADS)
    sgemm_by_warps(int M, int N, int K, float alpha, float* A, float* B, float beta, float* C) {
  constexpr int WMITER = (WM * WN) / (WARPSIZE * TM * TN * WNITER);
  constexpr int PATCH_M = WM / WMITER, PATCH_N = WN / WNITER;
  const uint tile_row = blockIdx.y;
  const uint tile_column = blockIdx.x;
  const int warp = threadIdx.x / WARPSIZE, lane = threadIdx.x % WARPSIZE;
  const int top = warp / (BN / WN) * WM + lane / (PATCH_N / TN) * TM;
  const int left = warp % (BN / WN) * WN + lane % (PATCH_N / TN) * TN;
  __shared__ __align__(16) float As[BK * BM];
  __shared__ __align__(16) float Bs[BK * BN];
  A += tile_row * BM * K;
  B += tile_column * BN;
  C += tile_row * BM * N + tile_column * BN;

  float sums[WMITER * TM][WNITER * TN] = {};
  for (int step = 0; step < K; step += BK) {
    tiles::fetch<BM, BN, BK, NUM_THREADS>(N, K, A, B, As, Bs);
    __syncthreads();
    for (int k = 0; k < BK; ++k) {
      float a[WMITER * TM], b[WNITER * TN];
#pragma unroll
      for (int i = 0; i < WMITER * TM; ++i) a[i] = As[k * BM + top + i / TM * PATCH_M + i % TM];
#pragma unroll
      for (int j = 0; j < WNITER * TN; ++j) b[j] = Bs[k * BN + left + j / TN * PATCH_N + j % TN];
#pragma unroll
      for (int i = 0; i < WMITER * TM; ++i) {
#pragma unroll
        for (int j = 0; j < WNITER * TN; ++j) sums[i][j] += a[i] * b[j];
      }
    }
    A += BK;
    B += BK * N;
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < WMITER * TM; ++i) {
    float* row = C + (top + i / TM * PATCH_M + i % TM) * N + left;
#pragma unroll
    for (int j = 0; j < WNITER * TN; ++j) {
      const int at = j / TN * PATCH_N + j % TN;
      row[at] = alpha * sums[i][j] + beta * row[at];
    }
  }
}

void run_sgemm(int M, int N, int K, float alpha, float* A, float* B, float beta, float* C) {
  const uint THREADS = 128;
  const uint TILE_M = 64;
  const uint TILE_N = 128;
  const uint TILE_K = 8;
  const uint WARP_M = 32;
  const uint WARP_N = 64;
  const uint STEPS_N = 2;
  const uint THREAD_M = 4;
  const uint THREAD_N = 4;
  dim3 blockDim(THREADS);
  constexpr uint WARPS = THREADS / 32;
  static_assert((TILE_N % WARP_N == 0) and (TILE_M % WARP_M == 0));
  static_assert((TILE_N / WARP_N) * (TILE_M / WARP_M) == WARPS, "a warp for each part of the tile");
  static_assert((WARP_M * WARP_N) % (WARPSIZE * THREAD_M * THREAD_N * STEPS_N) == 0);
  constexpr uint STEPS_M = (WARP_M * WARP_N) / (32 * THREAD_M * THREAD_N * STEPS_N);
  static_assert(WARP_M % (STEPS_M * THREAD_M) == 0 && WARP_N % (STEPS_N * THREAD_N) == 0);
  dim3 gridDim(CEIL_DIV(N, TILE_N), CEIL_DIV(M, TILE_M));
  sgemm_by_warps<TILE_M, TILE_N, TILE_K, WARP_M, WARP_N, STEPS_N, THREAD_M, THREAD_N, THREADS>
      <<<gridDim, blockDim>>>(M, N, K, alpha, A, B, beta, C);
}

int main(int argc, char** argv) {
  const int size = argc > 1 ? std::stoi(argv[1]) : 4096;
  float* matrices;
  cudaMalloc(&matrices, 3 * sizeof(float) * size * size);
  run_sgemm(size, size, size, 1, matrices, matrices + size * size, 0, matrices + 2 * size * size);
  printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
