#include <algorithm>

#include "spectrum/fft/cuda/cufft.hpp"
#include "spectrum/fft/cuda/transform.hpp"

namespace gpudyno::spectrum::cuda {
namespace {

/// cuFFT's batch is fixed, so a short run transforms leftovers too, and ignores them.
class CufftTransform final : public GpuTransform {
 public:
  explicit CufftTransform(std::size_t length)
      : length_(length),
        batch_(std::clamp<std::size_t>((std::size_t{1} << 21) / length, 1, max_tiles)),
        plan_(length, batch_),
        values_(std::vector<float2>(batch_ * length)) {}

  [[nodiscard]] TransformLimits limits() const override { return {1, batch_, false}; }

  void run(const SampleSource& source, std::size_t rows, const Grouping& grouping, const Sink& sink,
           cudaStream_t stream) override {
    const LibraryJob job{.source = source,
                         .values = values_.data(),
                         .power = sink.spectra,
                         .length = static_cast<unsigned>(length_),
                         .count = static_cast<unsigned>(rows * grouping.parts * length_)};
    launch_flat(unpack_kernel(), job.count, job, stream);
    plan_.run(job.values, job.values, stream);
    launch_flat(power_kernel(), job.count, job, stream);
  }

 private:
  std::size_t length_;
  std::size_t batch_;
  CufftPlan plan_;
  GpuArray<float2> values_;
};

}  // namespace

std::unique_ptr<GpuTransform> make_library_transform(const Setup& setup) {
  try {
    cufft();
  } catch (const Error& error) {
    throw Error(error.kind(), "length " + std::to_string(setup.options.length) +
                                  " needs cuFFT on a GPU, but " + error.what() +
                                  ". Use the CPU, or a power of two from 8 to 1048576");
  }
  return std::make_unique<CufftTransform>(setup.options.length);
}

}  // namespace gpudyno::spectrum::cuda
