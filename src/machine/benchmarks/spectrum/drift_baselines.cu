// The usual ways to de-chirp and to fold on a GPU.
#include "machine/benchmarks/spectrum/kernels.hpp"
#include "spectrum/fft/cuda/load.cuh"

namespace gpudyno {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned dechirp_points = 8;

/// With the library's own arithmetic, so that only the trip through memory differs.
__global__ void dechirp_to_memory(const spectrum::cuda::SampleSource source, float2* out) {
  const unsigned first = blockIdx.x * threads * dechirp_points + threadIdx.x;
  float2 v[dechirp_points];
  spectrum::cuda::load_samples<spectrum::cuda::Caching::normal, dechirp_points, threads>(
      v, source, first / source.hop, first % source.hop);
#pragma unroll
  for (unsigned i = 0; i < dechirp_points; ++i) out[first + i * threads] = v[i];
}

/// Neighbouring threads have neighbouring columns, so every access is coalesced.
__global__ void plain_fold(const spectrum::FoldJob job, float* __restrict__ profiles) {
  const unsigned column = blockIdx.x * threads + threadIdx.x;
  const float* __restrict__ p = job.power + column;
  float* __restrict__ f = profiles + column;
  const auto pitch = static_cast<unsigned>(job.pitch);
  float mean = 0;
  for (unsigned i = 0; i < job.rows; ++i) mean += p[i * pitch];
  mean /= job.rows;

  float best = 1;
  unsigned best_number = 0;
  for (unsigned index = 0; index < job.period_count; ++index) {
    const spectrum::Period& period = job.periods[index];
    const unsigned terms = period.terms;
    unsigned width = period.width;
    unsigned starts[4];
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) starts[j] = period.starts[j];
    float largest = 0;
    for (unsigned i = 0; i < width; ++i) {
      float sum = p[i * pitch];
#pragma unroll
      for (unsigned j = 1; j < 5; ++j) sum += j < terms ? p[(i + starts[j - 1]) * pitch] : 0;
      f[i * pitch] = sum;
      largest = fmaxf(largest, sum);
    }
    for (unsigned halvings = 0;; ++halvings, width /= 2) {
      const float score = (largest / mean - (terms << halvings)) * period.weights[halvings];
      if (score > best) best_number = index * spectrum::folds_per_period + halvings;
      best = fmaxf(best, score);
      if (halvings == job.halvings) break;
      largest = 0;
      for (unsigned i = 0; i < width / 2; ++i) {
        largest = fmaxf(largest, f[i * pitch] += f[(i + width - width / 2) * pitch]);
      }
    }
  }
  job.keys[column] = best > 1 ? spectrum::FoldKey{__float_as_uint(best)} << 32 | ~best_number : 0;
}

}  // namespace

void launch_dechirp(const spectrum::cuda::SampleSource& source, float2* out, std::size_t count,
                    cudaStream_t stream) {
  dechirp_to_memory<<<count / (threads * dechirp_points), threads, 0, stream>>>(source, out);
}

void launch_plain_fold(const spectrum::FoldJob& job, float* profiles, cudaStream_t stream) {
  plain_fold<<<job.columns / threads, threads, 0, stream>>>(job, profiles);
}

}  // namespace gpudyno
