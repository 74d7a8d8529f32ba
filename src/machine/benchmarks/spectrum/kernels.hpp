// Launchers on the current device. Every count of values is a multiple of 4096.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "spectrum/detect/fold_job.hpp"
#include "spectrum/fft/cuda/kernels.hpp"

namespace gpudyno {

/// Longer rows are searched in tiles of this many bins.
inline constexpr unsigned peak_tile = 4096;

void launch_power(const float2* values, float* power, std::size_t count, cudaStream_t stream);
/// Fills the sink's spikes, one for each row of `sink.length` powers.
void launch_peaks(const float* power, std::size_t count, const spectrum::cuda::Sink& sink,
                  cudaStream_t stream);

/// Writes `count` samples of the source's transforms, whose length is their hop.
void launch_dechirp(const spectrum::cuda::SampleSource& source, float2* out, std::size_t count,
                    cudaStream_t stream);
void launch_plain_fold(const spectrum::FoldJob& job, float* profiles, cudaStream_t stream);

void launch_add_tones(float* samples, std::size_t count, unsigned length, cudaStream_t stream);
void launch_segment_sums(const float* values, double* sums, std::size_t segments,
                         std::size_t segment, bool squared, cudaStream_t stream);

}  // namespace gpudyno
