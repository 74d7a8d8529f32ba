// weights += rate × gradient, in place and in half precision. A thread takes PAIRS pairs at once.
#include <cuda_fp16.h>

struct alignas(4 * PAIRS) Pack {
  __half2 pairs[PAIRS];
};

__global__ void update(__half* weights, const __half* gradient, __half rate, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 2 * PAIRS;
  if (first + 2 * PAIRS > n) {
    for (int i = first; i < n; ++i) weights[i] = __hfma(rate, gradient[i], weights[i]);
    return;
  }
  Pack own = *reinterpret_cast<const Pack*>(weights + first);
  const Pack step = *reinterpret_cast<const Pack*>(gradient + first);
  for (int i = 0; i < PAIRS; ++i) {
    own.pairs[i] = __hfma2(__half2half2(rate), step.pairs[i], own.pairs[i]);
  }
  *reinterpret_cast<Pack*>(weights + first) = own;
}

__global__ void update_exact(double* weights, const __half* gradient, __half rate, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  weights[i] += double(__half2float(rate)) * __half2float(gradient[i]);
}
