// Adds an array to `total`. A block adds its threads' sums by shuffles or in shared memory.

__global__ void reduce(float* total, const float* __restrict__ x, int n) {
  extern __shared__ float sums[];
  float sum = 0;
#pragma unroll 4
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) sum += x[i];

  constexpr int lanes = SHUFFLE ? 32 : 1;
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % lanes == 0) sums[threadIdx.x / lanes] = sum;
  for (int half = BLOCK / lanes / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

__global__ void reduce_exact(double* total, const float* x, int n) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += x[i];
  }
  atomicAdd(total, sum);
}
