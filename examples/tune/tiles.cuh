#pragma once

// The block copies a part of an n×n matrix into `tile`, with zeros beyond the matrix's edge.
template <int height, int width>
__device__ void load_tile(float (&tile)[height][width], const float* matrix, int n, int top,
                          int left) {
  const int threads = blockDim.x * blockDim.y;
  for (int at = threadIdx.y * blockDim.x + threadIdx.x; at < height * width; at += threads) {
    const int row = top + at / width;
    const int column = left + at % width;
    tile[at / width][at % width] = row < n && column < n ? matrix[row * n + column] : 0;
  }
}
