// A sum in two launches. Each group leaves a partial sum, and one work-item adds those up.
__kernel void partial_sums(__global float* parts, __global const float* x, __local float* sums,
                           int n) {
  const int own = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += x[i];
  sums[own] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own > 0) return;
  for (int i = 1; i < BLOCK; ++i) sum += sums[i];
  parts[get_group_id(0)] = sum;
}

__kernel void add_parts(__global float* total, __global const float* parts, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += parts[i];
  *total = sum;
}

__kernel void sum_exact(__global double* total, __global const float* x, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  *total = sum;
}
