// Picks one of our kernels for the GPU, makes its tables and launches it.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "spectrum/fft/cuda/transform.hpp"

namespace gpudyno::spectrum::cuda {
namespace {

/// Keeps a launch far below a display driver's patience, even on a slow GPU.
constexpr std::size_t samples_per_launch = std::size_t{1} << 28;

std::vector<std::uint32_t> mask_table(const std::vector<float>& searched, std::size_t points) {
  std::vector<std::uint32_t> masks(searched.size() / points);
  for (std::size_t bin = 0; bin < searched.size(); ++bin) {
    if (searched[bin] == 0) masks[bin % masks.size()] |= 1U << (bin / masks.size());
  }
  return masks;
}

std::size_t tile_samples(const TransformKernel& kernel) {
  return std::size_t{kernel.threads} * kernel.points;
}

/// The shared memory in which a one-pass kernel integrates.
std::size_t sums_bytes(const TransformKernel& kernel, std::size_t integrate) {
  return integrate > 1 ? tile_samples(kernel) * sizeof(float) : 0;
}

/// The first kernel of the right length whose shared memory the GPU has.
std::optional<TransformKernel> first_that_fits(const std::vector<TransformKernel>& kernels,
                                               const Options& options, std::size_t integrate) {
  constexpr std::size_t on_turing = 65536;
  const std::size_t on_gpu = gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const std::size_t allowed = options.portable ? std::min(on_gpu, on_turing) : on_gpu;
  for (const TransformKernel& kernel : kernels) {
    if (kernel.length != options.length) continue;
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, kernel.function), "loading a spectrum kernel");
    if (kernel.cluster > 0 && attributes.ptxVersion < 90) continue;
    const std::size_t fixed = attributes.sharedSizeBytes;
    if (fixed + kernel.shared_bytes + sums_bytes(kernel, integrate) > allowed) continue;
    // The limit belongs to the kernel, not the plan, so every plan must set the same.
    check_cuda(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(on_gpu - fixed)),
               "asking for more shared memory");
    return kernel;
  }
  return std::nullopt;
}

template <typename T>
std::vector<T> laid_out_for(const TransformKernel& kernel, std::vector<T> table) {
  if (kernel.cluster == 0) return table;
  const std::size_t row = table.size() / kernel.points;
  std::vector<T> transposed(table.size());
  for (std::size_t i = 0; i < table.size(); ++i)
    transposed[i % kernel.points * row + i / kernel.points] = table[i];
  return transposed;
}

class GpuTables {
 public:
  GpuTables(const Setup& setup, const TransformKernel& kernel)
      : twiddles_(laid_out_for(kernel, twiddle_table(kernel.length))),
        masks_(laid_out_for(kernel, mask_table(setup.searched, kernel.points))) {}

  [[nodiscard]] Tables view() const { return {twiddles_.data(), masks_.data()}; }

 private:
  GpuArray<float2> twiddles_;
  GpuArray<std::uint32_t> masks_;
};

class OnePassTransform final : public GpuTransform {
 public:
  OnePassTransform(const Setup& setup, const TransformKernel& kernel)
      : kernel_(kernel),
        tables_(setup, kernel),
        group_(std::min(setup.options.integrate, max_group)) {}

  [[nodiscard]] TransformLimits limits() const override {
    return {group_, samples_per_launch / kernel_.length / group_, true};
  }

  void run(const SampleSource& source, std::size_t rows, const Grouping& grouping, const Sink& sink,
           cudaStream_t stream) override {
    const OnePassJob job{
        .source = source,
        .sink = sink,
        .tables = tables_.view(),
        .items = static_cast<unsigned>(rows * grouping.parts),
        .integrate = grouping.integrate,
        .parts = grouping.parts,
        .group = grouping.group,
        .prefetch = grouping.integrate == 1 && source.drift.rates == 0 ? prefetch_ : 0};
    launch_linked(kernel_.function, ceil_div(job.items, tile_samples(kernel_) / kernel_.length),
                  kernel_.threads, kernel_.shared_bytes + sums_bytes(kernel_, grouping.group), job,
                  stream);
  }

 private:
  TransformKernel kernel_;
  GpuTables tables_;
  std::size_t group_;
  // Any further ahead, and L2 drops the samples before their block starts.
  unsigned prefetch_ = gpu_attribute(cudaDevAttrMultiProcessorCount) / 2;
};

class ClusterLaunch {
 public:
  ClusterLaunch(const TransformKernel& kernel, unsigned clusters, cudaStream_t stream)
      : function_(kernel.function),
        config_{.gridDim = dim3(clusters * kernel.cluster),
                .blockDim = dim3(kernel.threads),
                .dynamicSmemBytes = kernel.shared_bytes,
                .stream = stream,
                .attrs = &shape_,
                .numAttrs = 1} {
    shape_.id = cudaLaunchAttributeClusterDimension;
    shape_.val.clusterDim = {kernel.cluster, 1, 1};
  }
  ClusterLaunch(const ClusterLaunch&) = delete;
  ClusterLaunch& operator=(const ClusterLaunch&) = delete;

  /// The clusters that the GPU holds at once.
  [[nodiscard]] unsigned resident() const {
    int count = 0;
    check_cuda(cudaOccupancyMaxActiveClusters(&count, function_, &config_), "sizing a launch");
    return static_cast<unsigned>(count);
  }

  void run(ClusterJob job) const {
    void* argument = &job;
    check_cuda(cudaLaunchKernelExC(&config_, function_, &argument), "a launch");
  }

 private:
  const void* function_;
  cudaLaunchAttribute shape_{};
  cudaLaunchConfig_t config_;
};

class ClusterTransform final : public GpuTransform {
 public:
  ClusterTransform(const Setup& setup, const TransformKernel& kernel, unsigned clusters)
      : kernel_(kernel), tables_(setup, kernel), clusters_(clusters) {}

  [[nodiscard]] TransformLimits limits() const override { return {1, max_tiles / tiles(), true}; }

  void run(const SampleSource& source, std::size_t rows, const Grouping& grouping, const Sink& sink,
           cudaStream_t stream) override {
    const auto transforms = static_cast<unsigned>(rows * grouping.parts);
    // In step, all SMs would write at once and then leave memory idle. So they start spread over
    // the time of one transform.
    constexpr unsigned transform_cycles = 40000;
    const bool staggers = sink.spectra != nullptr && transforms >= 8 * clusters_;
    ClusterLaunch(kernel_, std::min(clusters_, transforms), stream)
        .run({source, sink, tables_.view(), transforms, staggers ? transform_cycles : 0});
    merge_rows({sink, transforms, tiles()}, stream);
  }

 private:
  [[nodiscard]] unsigned tiles() const { return kernel_.length / (32 * kernel_.points); }

  TransformKernel kernel_;
  GpuTables tables_;
  unsigned clusters_;
};

/// How far apart the two passes of a queue run, in tiles. Slack keeps blocks from waiting for one
/// another, until the rings no longer fit L2 beside the spectra that pass through it.
struct PassSpacing {
  PassSpacing(const TransformKernel& kernel, bool two_queues, bool with_spectra)
      : tiles(static_cast<unsigned>(kernel.length / tile_samples(kernel))) {
    int per_sm = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                   &per_sm, kernel.function, static_cast<int>(kernel.threads), kernel.shared_bytes),
               "sizing a launch");
    blocks = static_cast<unsigned>(per_sm) * gpu_attribute(cudaDevAttrMultiProcessorCount);
    // Both are sixteenths of the blocks.
    unsigned ahead = kernel.length <= longest_in_l2 ? 8 : 4;
    unsigned spare = 12;
    if (two_queues) {
      ahead = with_spectra ? 1 : 3;
      spare = with_spectra ? 4 : 6;
    }
    lag = tiles + blocks * ahead / 16;
    slots = 1 + static_cast<unsigned>(ceil_div(lag + blocks * spare / 16, tiles));
  }

  unsigned tiles;
  unsigned blocks = 0;
  unsigned lag = 0;
  unsigned slots = 0;
};

class TwoPassTransform final : public GpuTransform {
 public:
  TwoPassTransform(const Setup& setup, const TransformKernel& kernel)
      : kernel_(kernel),
        tables_(setup, kernel),
        // Two rings of the longest transforms would outgrow L2.
        halves_(kernel.length <= 2 * longest_in_l2 ? l2_halves() : L2Halves{}),
        queues_(halves_.second_share > 0 ? 2 : 1),
        with_spectra_(kernel, queues_ == 2, true),
        searching_(kernel, queues_ == 2, false),
        ring_(queues_ * std::size_t{searching_.slots} * kernel.length),
        counters_(queues_ * counters_of(searching_.slots)) {}

  [[nodiscard]] TransformLimits limits() const override {
    return {1, std::min(samples_per_launch / kernel_.length, max_tiles / searching_.tiles), true};
  }

  void run(const SampleSource& source, std::size_t rows, const Grouping& grouping, const Sink& sink,
           cudaStream_t stream) override {
    const PassSpacing& shape = sink.spectra != nullptr ? with_spectra_ : searching_;
    const auto transforms = static_cast<unsigned>(rows * grouping.parts);
    const auto queue = [&](std::size_t number, unsigned first, unsigned count) {
      return TicketQueue{.first = first,
                         .transforms = count,
                         .lag = std::min(shape.lag, count * shape.tiles),
                         .ring = ring_.data() + number * shape.slots * kernel_.length,
                         .counters = counters_.data() + number * counters_of(shape.slots)};
    };
    const auto second =
        static_cast<unsigned>(halves_.second_share * static_cast<float>(transforms));
    const TwoPassJob job{
        .source = source,
        .sink = sink,
        .tables = tables_.view(),
        .slots = shape.slots,
        .queues = {queue(0, 0, transforms - second), queue(1, transforms - second, second)},
        .halves = halves_};
    check_cuda(cudaMemsetAsync(counters_.data(), 0,
                               queues_ * counters_of(shape.slots) * sizeof(unsigned), stream),
               "clearing counters");
    launch_linked(kernel_.function, std::min(shape.blocks, transforms * shape.tiles),
                  kernel_.threads, kernel_.shared_bytes, job, stream);
    merge_rows({sink, transforms, shape.tiles}, stream);
  }

 private:
  static std::size_t counters_of(std::size_t slots) { return (1 + 2 * slots) * counter_pitch; }

  TransformKernel kernel_;
  GpuTables tables_;
  L2Halves halves_;
  std::size_t queues_;
  PassSpacing with_spectra_;
  PassSpacing searching_;  // Has the more slots.
  GpuArray<float2> ring_;
  GpuArray<unsigned> counters_;
};

}  // namespace

std::vector<float2> twiddle_table(std::size_t length) {
  std::vector<float2> table(length);
  const std::size_t half = length / 2;
  for (std::size_t j = 0; j < half; ++j) {
    const double angle = -std::numbers::pi * static_cast<double>(j) / static_cast<double>(half);
    table[half + j] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
  }
  for (std::size_t i = half - 1; i > 0; --i) table[i] = table[2 * i];
  return table;
}

std::unique_ptr<GpuTransform> make_fused_transform(const Setup& setup) {
  const Options& options = setup.options;
  if (const auto kernel = first_that_fits(one_pass_kernels(), options, options.integrate)) {
    return std::make_unique<OnePassTransform>(setup, *kernel);
  }
  // A drift search waits for no memory, and is fastest with many small blocks on an SM.
  const bool small_blocks =
      setup.drifts && options.length > 32768 && options.length < longest_in_l2;
  if (const auto kernel = first_that_fits(cluster_kernels(), options, 1); kernel && !small_blocks) {
    if (const unsigned clusters = ClusterLaunch(*kernel, 1, nullptr).resident())
      return std::make_unique<ClusterTransform>(setup, *kernel, clusters);
  }
  std::vector<TransformKernel> kernels = two_pass_kernels();
  if (small_blocks) std::ranges::reverse(kernels);
  if (const auto kernel = first_that_fits(kernels, options, 1)) {
    return std::make_unique<TwoPassTransform>(setup, *kernel);
  }
  return make_library_transform(setup);  // GPUs before Volta have only 48 KiB.
}

}  // namespace gpudyno::spectrum::cuda
