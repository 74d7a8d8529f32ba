#include "machine/benchmarks/spectrum/plain_tree.hpp"

using namespace gpudyno;

extern "C" __global__ void plain_level(const float* from, float* to, PlainLevel level) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= level.columns) return;
#pragma unroll
  for (int row = 0; row < plain_tree_rows; ++row) plain_sums(from, to, level, row, column);
}

extern "C" __global__ void plain_best(const float* sums, spectrum::PathKey* keys, PlainBest best) {
  const int start = blockIdx.x * blockDim.x + threadIdx.x;
  const spectrum::PathKey key = start < best.starts ? plain_key(sums, best, start) : 0;
  if (key != 0) atomicMax(keys + start / spectrum::starts_in_group, key);
}
