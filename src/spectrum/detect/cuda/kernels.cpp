#include "spectrum/detect/kernels.hpp"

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

class CudaSweepKernels final : public SweepKernels {
 public:
  CudaSweepKernels(const Device& device, Queue& queue)
      : device_(device), queue_(queue), stream_(cuda_stream(queue)) {
    const CudaScope scope(device_);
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

  void read_columns(float* to, const float* from, std::size_t pitch, std::size_t columns,
                    std::size_t rows) override {
    const CudaScope scope(device_);
    const std::size_t bytes = columns * sizeof(float);
    check_cuda(cudaMemcpy2DAsync(to, bytes, from, pitch * sizeof(float), bytes, rows,
                                 cudaMemcpyDeviceToHost, stream_),
               "a copy");
    queue_.finish();
  }

  void whiten(SampleLayout layout, const std::byte* samples, std::size_t chunks,
              float* out) override {
    const CudaScope scope(device_);
    if (!whitening_) whitening_.emplace();
    for (std::size_t done = 0; done < chunks; done += chunks_at_once) {
      const std::size_t first = done * whitening_chunk;
      whiten_some(source_of(layout, samples + first * sample_bytes(layout.format), whitening_chunk),
                  std::min(chunks_at_once, chunks - done), reinterpret_cast<float2*>(out) + first);
    }
  }

  void estimate_noise(const NoiseJob& job) override {
    const CudaScope scope(device_);
    const std::size_t cells = std::size_t{job.windows} * job.cells;
    launch_flat(average_logs_kernel(), cells * lanes_per_cell, job, stream_);
    if (job.roughness != nullptr) launch_flat(roughness_kernel(), job.windows, job, stream_);
    launch_flat(clean_cells_kernel(), cells, job, stream_);
    launch_flat(smooth_cells_kernel(), cells, job, stream_);
  }

  void fold(const FoldJob& job) override {
    const CudaScope scope(device_);
    const unsigned columns = std::clamp(std::bit_floor(fold_block_floats / job.rows), 2U, 32U);
    if (sizeof(float) * job.rows * columns > shared_bytes_) {
      throw Error(Error::Kind::unsupported,
                  formatted("on this GPU a segment can have at most {} rows, not {}",
                            shared_bytes_ / sizeof(float2), job.rows));
    }
    queue_.fill({job.keys, 0, sizeof(FoldKey) * job.segments * job.columns}, 0);
    launch_linked(fold_columns_kernel(job.halvings), job.segments * ceil_div(job.columns, columns),
                  fold_threads, sizeof(float) * job.rows * columns, FoldLaunch{job, columns},
                  stream_);
  }

 private:
  /// The passes alternate between two arrays, and being six, end in `out`.
  void whiten_some(const SampleSource& source, std::size_t chunks, float2* out) {
    float2* from = out;
    float2* to = whitening_->between.data();
    const std::vector<const void*> passes = whiten_pass_kernels();
    for (std::size_t i = 0; i < passes.size(); ++i, std::swap(from, to)) {
      const WhitenJob job{source, whitening_->twiddles.data(), from, to, whitening_->gains.data()};
      if (i == passes.size() / 2)
        launch_linked(band_gains_kernel(), chunks, whiten_threads, 0, job, stream_);
      launch_flat(passes[i], chunks * whiten_threads, job, stream_);
    }
  }

  const Device& device_;
  Queue& queue_;
  cudaStream_t stream_;
  WorkBudget budget_{};
  std::size_t shared_bytes_ = 0;
  std::optional<WhiteningArrays> whitening_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<SweepKernels> make_cuda_kernels(const Device& device, Queue& queue) {
  return std::make_unique<cuda::CudaSweepKernels>(device, queue);
}

}  // namespace gpudyno::spectrum
