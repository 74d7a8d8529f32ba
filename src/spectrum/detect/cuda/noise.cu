// The steps of the noise estimate, for all cells of some windows at once.
#include "spectrum/detect/cuda/sweep_kernels.hpp"
#include "spectrum/fft/cuda/screen.cuh"

namespace gpudyno::spectrum::cuda {
namespace {

__global__ void average_logs(const NoiseJob job) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned all = job.windows * job.cells;
  // Lanes past the end repeat the last cell, since their warp's shuffles need them.
  const unsigned item = min(thread / lanes_per_cell, all - 1);
  const unsigned window = item / job.cells;
  const unsigned cell = item % job.cells;
  const LogSum mine = sum_logs(job, window, cell, thread % lanes_per_cell, lanes_per_cell);
  const LogSum total{total_of_lanes<lanes_per_cell>(mine.sum),
                     total_of_lanes<lanes_per_cell>(mine.count)};
  if (thread == item * lanes_per_cell) store_logs(job, window, cell, total);
}

__global__ void roughness_of_windows(const NoiseJob job) {
  const unsigned window = blockIdx.x * blockDim.x + threadIdx.x;
  if (window < job.windows) measure_roughness(job, window);
}

template <bool Smooth>
__global__ void filter_cells(const NoiseJob job) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= job.windows * job.cells) return;
  if constexpr (Smooth) {
    smooth_cell(job, item / job.cells, item % job.cells);
  } else {
    clean_cell(job, item / job.cells, item % job.cells);
  }
}

}  // namespace

const void* average_logs_kernel() { return reinterpret_cast<const void*>(&average_logs); }
const void* roughness_kernel() { return reinterpret_cast<const void*>(&roughness_of_windows); }
const void* clean_cells_kernel() { return reinterpret_cast<const void*>(&filter_cells<false>); }
const void* smooth_cells_kernel() { return reinterpret_cast<const void*>(&filter_cells<true>); }

}  // namespace gpudyno::spectrum::cuda
