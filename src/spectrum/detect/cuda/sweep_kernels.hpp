// What the host and the kernels of whitening, the noise estimate and folding agree on.
#pragma once

#include "spectrum/detect/fold_job.hpp"
#include "spectrum/detect/noise_job.hpp"
#include "spectrum/fft/cuda/kernels.hpp"

namespace gpudyno::spectrum::cuda {

inline constexpr unsigned fold_threads = 256;

/// A block for each `columns` columns of each segment, with rows x columns floats of shared
/// memory. The keys start as 0.
struct FoldLaunch {
  FoldJob job;
  unsigned columns;  ///< A power of two from 2 to 32.
};

const void* fold_columns_kernel(unsigned halvings);

inline constexpr unsigned lanes_per_cell = 8;

// The steps of a NoiseJob. They take any whole number of warps in a block.
const void* average_logs_kernel();  ///< lanes_per_cell threads for each cell of each window.
const void* clean_cells_kernel();   ///< A thread for each.
const void* smooth_cells_kernel();  ///< The same.
const void* roughness_kernel();     ///< A thread for each window.

/// Threads for each chunk, in all kernels of whitening.
inline constexpr unsigned whiten_threads = 1024;

struct WhitenJob {
  SampleSource source;
  const float2* twiddles;  ///< As in Tables, for a chunk's length.
  const float2* from;
  float2* to;
  float* gains;  ///< A chunk's length for each chunk.
};

/// The three passes of the forward transform, then those of the inverse. Each reads what the one
/// before it wrote. Between the two transforms, band_gains_kernel reads it too.
std::vector<const void*> whiten_pass_kernels();
const void* band_gains_kernel();  ///< A block for each chunk.

}  // namespace gpudyno::spectrum::cuda
