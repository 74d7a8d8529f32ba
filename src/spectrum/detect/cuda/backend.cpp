#include "spectrum/detect/backend.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "core/format.hpp"
#include "spectrum/detect/cuda/sweep_kernels.hpp"
#include "spectrum/fft/cuda/transform.hpp"

namespace gpudyno::spectrum {
namespace cuda {
namespace {

static_assert(whitening_chunk == std::size_t{32} * whiten_threads);

/// With its output, 20 MB.
constexpr std::size_t chunks_at_once = 32;
/// 48 KiB, so that several blocks share an SM. The longest segments take 64.
constexpr unsigned fold_block_floats = 12288;

struct WhiteningArrays {
  GpuArray<float2> twiddles{twiddle_table(whitening_chunk)};
  GpuArray<float2> between{chunks_at_once * whitening_chunk};
  GpuArray<float> gains{chunks_at_once * whitening_chunk};
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(int ordinal, cudaStream_t stream) : ordinal_(ordinal), stream_(stream) {
    const CudaScope scope(ordinal_);
    const std::size_t units = gpu_attribute(cudaDevAttrMultiProcessorCount);
    // Below some megabytes, launches are too small to fill the GPU.
    budget_ = {.cache_bytes = std::max(gpu_attribute(cudaDevAttrL2CacheSize) / 2, 4U << 20),
               .points = std::min<std::size_t>(units, 256) << 23,
               .additions = units << 29};
    shared_bytes_ = gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check_cuda(cudaFuncSetAttribute(fold_columns_kernel(max_halvings),
                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(shared_bytes_)),
               "asking for more shared memory");
  }

  [[nodiscard]] WorkBudget budget() const override { return budget_; }
  [[nodiscard]] Stream stream() const override { return stream_; }

  Handle<void*> allocate(std::size_t bytes) override {
    const CudaScope scope(ordinal_);
    return allocate_on_gpu(bytes);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const CudaScope scope(ordinal_);
    finish_copy(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

  void copy_column(float* to, const float* from, std::size_t pitch, std::size_t rows) override {
    const CudaScope scope(ordinal_);
    finish_copy(cudaMemcpy2DAsync(to, sizeof(float), from, pitch * sizeof(float), sizeof(float),
                                  rows, cudaMemcpyDefault, stream_));
  }

  void whiten(SampleLayout layout, const std::byte* samples, std::size_t chunks,
              float* out) override {
    const CudaScope scope(ordinal_);
    if (!whitening_) whitening_.emplace();
    for (std::size_t done = 0; done < chunks; done += chunks_at_once) {
      const std::size_t first = done * whitening_chunk;
      whiten_some(source_of(layout, samples + first * sample_bytes(layout.format), whitening_chunk),
                  std::min(chunks_at_once, chunks - done), reinterpret_cast<float2*>(out) + first);
    }
  }

  void fold(const FoldJob& job) override {
    const CudaScope scope(ordinal_);
    const unsigned columns = std::clamp(std::bit_floor(fold_block_floats / job.rows), 2U, 32U);
    if (sizeof(float) * job.rows * columns > shared_bytes_) {
      throw Error(Error::Kind::unsupported,
                  formatted("on this GPU a segment can have at most {} rows, not {}",
                            shared_bytes_ / sizeof(float2), job.rows));
    }
    check_cuda(cudaMemsetAsync(job.keys, 0, sizeof(FoldKey) * job.segments * job.columns, stream_),
               "clearing the best folds");
    launch(fold_columns_kernel(job.halvings), job.segments * divide_up(job.columns, columns),
           fold_threads, sizeof(float) * job.rows * columns, FoldLaunch{job, columns}, stream_);
  }

 private:
  void finish_copy(cudaError_t queued) const {
    check_cuda(queued, "copying for a sweep");
    check_cuda(cudaStreamSynchronize(stream_), "sweeping");
  }

  /// The passes alternate between two arrays, and being six, end in `out`.
  void whiten_some(const SampleSource& source, std::size_t chunks, float2* out) {
    float2* from = out;
    float2* to = whitening_->between.data();
    const std::vector<const void*> passes = whiten_pass_kernels();
    for (std::size_t i = 0; i < passes.size(); ++i, std::swap(from, to)) {
      const WhitenJob job{source, whitening_->twiddles.data(), from, to, whitening_->gains.data()};
      if (i == passes.size() / 2)
        launch(band_gains_kernel(), chunks, whiten_threads, 0, job, stream_);
      launch_flat(passes[i], chunks * whiten_threads, job, stream_);
    }
  }

  int ordinal_;
  cudaStream_t stream_;
  WorkBudget budget_{};
  std::size_t shared_bytes_ = 0;
  std::optional<WhiteningArrays> whitening_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(int ordinal, Stream stream) {
  cuda::require_gpu(ordinal);
  return std::make_unique<cuda::CudaBackend>(ordinal, static_cast<cudaStream_t>(stream));
}

}  // namespace gpudyno::spectrum
