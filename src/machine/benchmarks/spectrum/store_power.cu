// Compiled to LTO code, which cuFFT links into its own kernels when it makes a plan.

__device__ void store_power(void* /*out*/, unsigned long long offset, float2 value, void* power,
                            void* /*shared*/) {
  static_cast<float*>(power)[offset] = fmaf(value.x, value.x, value.y * value.y);
}
