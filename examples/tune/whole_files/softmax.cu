// The softmax of N rows of C numbers, with a block for each row, among its host code.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

void softmax_cpu(float* out, const float* inp, int N, int C) {
  for (int row = 0; row < N; ++row) {
    const float top = *std::max_element(inp + row * C, inp + (row + 1) * C);
    double sum = 0;
    for (int c = 0; c < C; ++c) sum += out[row * C + c] = expf(inp[row * C + c] - top);
    for (int c = 0; c < C; ++c) out[row * C + c] /= sum;
  }
}

template <class Join>
__device__ float across_block(float* shared, float own, Join join) {
  shared[threadIdx.x] = own;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      shared[threadIdx.x] = join(shared[threadIdx.x], shared[threadIdx.x + half]);
  }
  __syncthreads();
  own = shared[0];
  __syncthreads();
  return own;
}

__global__ void softmax_kernel(float* out, const float* inp, int N, int C) {
  extern __shared__ float shared[];
  int idx = blockIdx.x;
  const float* x = inp + idx * C;
  float top = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < C; i += blockDim.x) top = fmaxf(top, x[i]);
  top = across_block(shared, top, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < C; i += blockDim.x) sum += expf(x[i] - top);
  sum = across_block(shared, sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < C; i += blockDim.x) out[idx * C + i] = expf(x[i] - top) / sum;
}

void softmax(float* out, const float* inp, int N, int C, const int block_size) {
  int grid_size = N;
  size_t shared_mem_size = block_size * sizeof(float);
  softmax_kernel<<<grid_size, block_size, shared_mem_size>>>(out, inp, N, C);
}

int main() {
  int rows = 8192;
  int V = 50257;
  float *out, *inp;
  cudaMalloc(&out, sizeof(float) * rows * V);
  cudaMalloc(&inp, sizeof(float) * rows * V);
  for (int block_size : std::vector<int>{64, 256, 1024}) softmax(out, inp, rows, V, block_size);
  printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
