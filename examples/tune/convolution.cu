// A 7×7 filter over an image that has a border of 3. A thread computes ROWS pixels of one column.

constexpr int span = 7;
__constant__ float weights[span * span];

extern "C" __global__ void convolve(float* __restrict__ out, const float* __restrict__ image,
                                    int width, int height) {
  const int pitch = width + span - 1;
  const int left = blockIdx.x * BLOCK_X;
  const int top = blockIdx.y * BLOCK_Y * ROWS;
  const int x = threadIdx.x;
  const int y = threadIdx.y * ROWS;
  // Threads beyond the image read its edge, and store nothing.
  const auto in_image = [&](int row, int column) {
    return image[min(top + row, height + span - 2) * pitch + min(left + column, pitch - 1)];
  };

#if STAGED
  __shared__ float tile[BLOCK_Y * ROWS + span - 1][BLOCK_X + span - 1];
  for (int row = threadIdx.y; row < BLOCK_Y * ROWS + span - 1; row += BLOCK_Y) {
    for (int column = x; column < BLOCK_X + span - 1; column += BLOCK_X) {
      tile[row][column] = in_image(row, column);
    }
  }
  __syncthreads();
  const auto pixel = [&](int row, int column) { return tile[row][column]; };
#else
  const auto pixel = in_image;
#endif

  float sums[ROWS] = {};
#pragma unroll
  for (int i = 0; i < span; ++i) {
#pragma unroll
    for (int j = 0; j < span; ++j) {
#pragma unroll
      for (int row = 0; row < ROWS; ++row) {
        sums[row] += weights[i * span + j] * pixel(y + row + i, x + j);
      }
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    if (left + x < width && top + y + row < height) {
      out[(top + y + row) * width + left + x] = sums[row];
    }
  }
}

extern "C" __global__ void convolve_exact(double* out, const float* image, int width, int height) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const float* corner = image + at / width * (width + span - 1) + at % width;
  double sum = 0;
#pragma unroll 1
  for (int k = 0; k < span * span; ++k) {
    sum += double(weights[k]) * corner[k / span * (width + span - 1) + k % span];
  }
  out[at] = sum;
}
