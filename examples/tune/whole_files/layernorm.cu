// Layer normalisation of B × T rows of C channels, as a training program might have it: two
// kernels, a CPU version, launchers and a main(). With -DUSE_F32 the activations are f32.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <cassert>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#ifdef USE_F32
typedef float activation;
#else
typedef __nv_bfloat16 activation;
#endif

template <class T>
T ceil_div(T count, T step) {
  return (count + step - 1) / step;
}

void layernorm_cpu(float* out, float* mean, float* rstd, const float* inp, const float* weight,
                   const float* bias, int B, int T, int C) {
  for (int row = 0; row < B * T; ++row) {
    const float* x = inp + row * C;
    float sum = 0, squares = 0;
    for (int c = 0; c < C; ++c) sum += x[c];
    mean[row] = sum / C;
    for (int c = 0; c < C; ++c) squares += (x[c] - mean[row]) * (x[c] - mean[row]);
    rstd[row] = 1 / sqrtf(squares / C + 1e-5f);
    for (int c = 0; c < C; ++c)
      out[row * C + c] = (x[c] - mean[row]) * rstd[row] * weight[c] + bias[c];
  }
}

__global__ void layernorm_by_thread(activation* out, float* mean, float* rstd,
                                    const activation* inp, const activation* weight,
                                    const activation* bias, int N, int C) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < N) {
    const activation* x = inp + row * C;
    float sum = 0, squares = 0;
    for (int c = 0; c < C; ++c) sum += (float)x[c];
    const float m = sum / C;
    for (int c = 0; c < C; ++c) squares += ((float)x[c] - m) * ((float)x[c] - m);
    const float s = rsqrtf(squares / C + 1e-5f);
    for (int c = 0; c < C; ++c)
      out[row * C + c] = ((float)x[c] - m) * s * (float)weight[c] + (float)bias[c];
    mean[row] = m;
    rstd[row] = s;
  }
}

__global__ void layernorm_by_warp(activation* __restrict__ out, float* __restrict__ mean,
                                  float* __restrict__ rstd, const activation* __restrict__ inp,
                                  const activation* __restrict__ weight,
                                  const activation* __restrict__ bias, int N, int C) {
  namespace cg = cooperative_groups;
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  if (row >= N) return;
  const activation* x = inp + row * C;
  float sum = 0, squares = 0;
  for (int c = warp.thread_rank(); c < C; c += warp.size()) sum += (float)x[c];
  const float m = cg::reduce(warp, sum, cg::plus<float>{}) / C;
  for (int c = warp.thread_rank(); c < C; c += warp.size())
    squares += ((float)x[c] - m) * ((float)x[c] - m);
  const float s = rsqrtf(cg::reduce(warp, squares, cg::plus<float>{}) / C + 1e-5f);
  if (warp.thread_rank() == 0 && mean != nullptr) __stcs(mean + row, m);
  if (warp.thread_rank() == 0 && rstd != nullptr) __stcs(rstd + row, s);
  activation* y = out + row * C;
  for (int c = warp.thread_rank(); c < C; c += warp.size()) {
    __stcs(y + c, (activation)(((float)__ldcs(x + c) - m) * s * (float)weight[c] + (float)bias[c]));
  }
}

void layernorm(const std::string& version, activation* out, float* mean, float* rstd,
               const activation* inp, const activation* weight, const activation* bias, int B,
               int T, int C, const int block_size) {
  assert(block_size % 32 == 0);
  const int N = B * T;
  if (version == "thread") {
    layernorm_by_thread<<<ceil_div(N, block_size), block_size>>>(out, mean, rstd, inp, weight, bias,
                                                                 N, C);
  } else {
    const int grid_size = ceil_div(N * 32, block_size);
    layernorm_by_warp<<<grid_size, block_size>>>(out, mean, rstd, inp, weight, bias, N, C);
  }
}

int main(int argc, char** argv) {
  int B = 8;
  int T = 1024;
  int C = 768;
  cublasHandle_t handle;
  cublasCreate(&handle);
  activation *out, *inp, *weight, *bias;
  float *mean, *rstd;
  cudaMalloc(&out, B * T * C * sizeof(activation));
  cudaMalloc(&inp, B * T * C * sizeof(activation));
  cudaMalloc(&weight, C * sizeof(activation));
  cudaMalloc(&bias, C * sizeof(activation));
  cudaMalloc(&mean, B * T * sizeof(float));
  cudaMalloc(&rstd, B * T * sizeof(float));
  layernorm(argc > 1 ? argv[1] : "warp", out, mean, rstd, inp, weight, bias, B, T, C, 256);
  std::cout << cudaGetErrorString(cudaDeviceSynchronize()) << "\n";
}
