KERNEL negate(GLOBAL float* out, GLOBAL const float* in, u64 count) {
  if (global_index() < count) out[global_index()] = -in[global_index()];
}
