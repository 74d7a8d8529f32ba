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

class GpuTables {
 public:
  GpuTables(const Setup& setup, const TransformKernel& kernel)
      : twiddles_(twiddle_table(kernel.length)),
        masks_(mask_table(setup.searched, kernel.points)) {}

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

/// How far apart the two passes run, in tiles.
struct PassSpacing {
  explicit PassSpacing(const TransformKernel& kernel)
      : tiles(static_cast<unsigned>(kernel.length / tile_samples(kernel))) {
    int per_unit = 0;
    check_cuda(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &per_unit, kernel.function, static_cast<int>(kernel.threads), kernel.shared_bytes),
        "sizing a launch");
    blocks = static_cast<unsigned>(per_unit) * gpu_attribute(cudaDevAttrMultiProcessorCount);
    // Slack keeps blocks from waiting for one another, until the ring no longer fits L2. The
    // longest transforms fill so much of it by themselves that they are faster with half.
    const unsigned slack = kernel.length <= (1U << 18) ? blocks : blocks / 2;
    lag = tiles + slack / 2;
    slots = 1 + static_cast<unsigned>(ceil_div(lag + slack * 4 / 5, tiles));
  }

  [[nodiscard]] std::size_t counters() const {
    return (1 + 2 * std::size_t{slots}) * counter_pitch;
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
        shape_(kernel),
        ring_(std::size_t{shape_.slots} * kernel.length),
        counters_(shape_.counters()) {}

  [[nodiscard]] TransformLimits limits() const override {
    return {1, std::min(samples_per_launch / kernel_.length, max_tiles / shape_.tiles), true};
  }

  void run(const SampleSource& source, std::size_t rows, const Grouping& grouping, const Sink& sink,
           cudaStream_t stream) override {
    const auto transforms = static_cast<unsigned>(rows * grouping.parts);
    const unsigned total = transforms * shape_.tiles;
    const TwoPassJob job{.source = source,
                         .sink = sink,
                         .tables = tables_.view(),
                         .transforms = transforms,
                         .ring = ring_.data(),
                         .slots = shape_.slots,
                         .lag = std::min(shape_.lag, total),
                         .counters = counters_.data()};
    check_cuda(cudaMemsetAsync(job.counters, 0, shape_.counters() * sizeof(unsigned), stream),
               "clearing counters");
    launch_linked(kernel_.function, std::min(shape_.blocks, total), kernel_.threads,
                  kernel_.shared_bytes, job, stream);
    merge_rows({sink, transforms, shape_.tiles}, stream);
  }

 private:
  TransformKernel kernel_;
  GpuTables tables_;
  PassSpacing shape_;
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
  if (const auto kernel = first_that_fits(two_pass_kernels(), options, 1)) {
    return std::make_unique<TwoPassTransform>(setup, *kernel);
  }
  return make_library_transform(setup);  // GPUs before Volta have only 48 KiB.
}

}  // namespace gpudyno::spectrum::cuda
