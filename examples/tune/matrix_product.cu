// c = a × b. A block of SIDE × SIDE threads computes a tile, and each thread EACH × EACH of it.
#include "tiles.cuh"

template <int SIDE, int EACH, int DEPTH>
__global__ void __launch_bounds__(SIDE* SIDE)
    multiply(float* c, const float* a, const float* b, int n) {
  __shared__ float a_tile[SIDE * EACH][DEPTH];
  __shared__ float b_tile[DEPTH][SIDE * EACH];
  const int top = blockIdx.y * SIDE * EACH;
  const int left = blockIdx.x * SIDE * EACH;
  float sums[EACH][EACH] = {};
  for (int start = 0; start < n; start += DEPTH) {
    load_tile(a_tile, a, n, top, start);
    load_tile(b_tile, b, n, start, left);
    __syncthreads();
    for (int k = 0; k < DEPTH; ++k) {
      for (int i = 0; i < EACH; ++i) {
        for (int j = 0; j < EACH; ++j) {
          sums[i][j] += a_tile[i * SIDE + threadIdx.y][k] * b_tile[k][j * SIDE + threadIdx.x];
        }
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < EACH; ++i) {
    for (int j = 0; j < EACH; ++j) {
      const int row = top + i * SIDE + threadIdx.y;
      const int column = left + j * SIDE + threadIdx.x;
      if (row < n && column < n) c[row * n + column] = sums[i][j];
    }
  }
}

__global__ void multiply_exact(double* c, const float* a, const float* b, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(a[at / n * n + k]) * b[k * n + at % n];
  c[at] = sum;
}
