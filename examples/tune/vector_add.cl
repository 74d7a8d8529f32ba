// c = a + b. A work-item takes WIDTH neighbouring elements.

__kernel void vector_add(__global float* c, __global const float* a, __global const float* b,
                         int n) {
  const int first = get_global_id(0) * WIDTH;
#if WIDTH == 4
  if (first + WIDTH <= n) {
    vstore4(vload4(0, a + first) + vload4(0, b + first), 0, c + first);
    return;
  }
#endif
  for (int i = first; i < min(first + WIDTH, n); ++i) c[i] = a[i] + b[i];
}

__kernel void vector_add_exact(__global double* c, __global const float* a, __global const float* b,
                               int n) {
  const int i = get_global_id(0);
  c[i] = (double)a[i] + b[i];
}
