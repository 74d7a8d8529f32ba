// The power of each complex sample. A thread takes ITEMS samples.

__device__ float power_of(float2 sample) { return sample.x * sample.x + sample.y * sample.y; }

// A block takes one stretch of the signal.
extern "C" __global__ void power(float* __restrict__ spectrum, const float2* __restrict__ signal,
                                 int n) {
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * BLOCK + threadIdx.x;
    if (i < n) spectrum[i] = power_of(signal[i]);
  }
}

// A thread's samples lie a whole grid apart.
extern "C" __global__ void power_strided(float* __restrict__ spectrum,
                                         const float2* __restrict__ signal, int n) {
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) {
    spectrum[i] = power_of(signal[i]);
  }
}

extern "C" __global__ void power_exact(double* spectrum, const float2* signal, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  spectrum[i] = double(signal[i].x) * signal[i].x + double(signal[i].y) * signal[i].y;
}
