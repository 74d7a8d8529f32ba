// Cuts a run into pieces that the pipeline takes, and passes host memory through the GPU's.
#include "spectrum/fft/engine.hpp"

#include <algorithm>
#include <limits>

#include "core/format.hpp"
#include "device/devices.hpp"
#include "spectrum/fft/cuda/pipeline.hpp"

namespace gpudyno::spectrum {
namespace cuda {
namespace {

constexpr std::size_t staged_bytes = std::size_t{16} << 20;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Which of a call's arrays are in host memory.
struct OnHost {
  bool samples = false;
  bool spectra = false;
  bool spikes = false;
};

class CudaEngine final : public Engine {
 public:
  CudaEngine(const Setup& setup, int ordinal)
      : setup_(setup),
        ordinal_(ordinal),
        sample_bytes_(sample_bytes(setup.layout.format)),
        pipeline_(setup),
        samples_room_(std::max(staged_bytes / sample_bytes_, setup.options.length)),
        spectra_room_(std::max(staged_bytes / sizeof(float), setup.bins)),
        samples_(setup.resident ? 0 : samples_room_ * sample_bytes_),
        spectra_(setup.resident ? 0 : spectra_room_),
        spikes_(setup.resident ? 0 : spikes_room),
        open_row_(std::vector<double>(
            setup.resident && setup.options.integrate == 1 ? 0 : setup.options.length)),
        long_row_(std::vector<double>(setup.options.integrate > 1 ? setup.options.length : 0)) {}

  void run(const std::byte* samples, std::size_t rows, const Output& output,
           Stream stream) override {
    const CudaScope scope(ordinal_);
    auto* const on = static_cast<cudaStream_t>(stream);
    const OnHost host = locate(samples, output);
    const std::size_t integrate = setup_.options.integrate;
    const std::size_t most = rows_at_once(host);
    for (std::size_t row = 0, count = 0; row < rows; row += count) {
      count = std::clamp<std::size_t>(most, 1, rows - row);
      const std::byte* first = samples + row * integrate * setup_.hop * sample_bytes_;
      const Output wanted = setup_.slice(output, row, count);
      const Output staged = stage(wanted, host);
      if (most == 0) {
        gather(first, integrate, host, long_row_.data(), on);
        pipeline_.finish(long_row_.data(), staged, on);
      } else {
        pipeline_.run(upload(first, count * integrate, host, on), count, staged, on);
      }
      download(wanted.spectra, staged.spectra, on);
      download(wanted.spikes, staged.spikes, on);
    }
  }

  void sweep(const std::byte* samples, std::size_t rows, const Drift& drift, const Screen& screen,
             const Output& output, Stream stream) override {
    const CudaScope scope(ordinal_);
    auto* const on = static_cast<cudaStream_t>(stream);
    const std::size_t integrate = setup_.options.integrate;
    const std::size_t items = rows * drift.rates;
    const std::size_t most = pipeline_.max_rows();
    SampleSource source = pipeline_.source(samples);
    if (!drift.changes_nothing()) source.drift = drift;
    if (setup_.simultaneous) source.hop = 0;
    Screen screening = screen;
    const auto skip_to = [&](std::size_t transform) {
      source.skipped = static_cast<unsigned>(transform);
      if (source.drift.rates == 0) source.samples = samples + transform * source.hop_bytes;
    };
    for (std::size_t item = 0, count = 0; item < items; item += count) {
      count = std::clamp<std::size_t>(most, 1, items - item);
      skip_to(item * integrate);
      screening.first_item = static_cast<unsigned>(item);
      if (most > 0) {
        pipeline_.run(source, count, setup_.slice(output, item, count), on, screening);
        continue;
      }
      for (std::size_t left = integrate, some = 0; left > 0; left -= some) {
        skip_to((item + 1) * integrate - left);
        some = std::min(left, pipeline_.max_transforms());
        pipeline_.add(source, some, long_row_.data(), on);
      }
      pipeline_.finish(long_row_.data(), setup_.slice(output, item, 1), on, screening);
    }
  }

  void add(const std::byte* samples, std::size_t transforms, double* totals,
           Stream stream) override {
    const CudaScope scope(ordinal_);
    gather(samples, transforms, locate(samples, {}), totals, static_cast<cudaStream_t>(stream));
  }

  void finish(double* totals, const Output& output, Stream stream) override {
    const CudaScope scope(ordinal_);
    auto* const on = static_cast<cudaStream_t>(stream);
    const Output staged = stage(output, locate(nullptr, output));
    pipeline_.finish(totals, staged, on);
    download(output.spectra, staged.spectra, on);
    download(output.spikes, staged.spikes, on);
  }

  double* open_row() override { return open_row_.data(); }

  void wait(Stream stream) override {
    const CudaScope scope(ordinal_);
    check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "computing spectra");
  }

 private:
  static constexpr std::size_t spikes_room = staged_bytes / 4 / sizeof(Spike);

  [[nodiscard]] bool on_host(const void* address) const {
    cudaPointerAttributes where{};
    check_cuda(cudaPointerGetAttributes(&where, address), "locating memory");
    if (where.type == cudaMemoryTypeDevice && where.device != ordinal_) {
      throw Error(Error::Kind::input,
                  formatted("the plan is for cuda:{}, but the memory is on cuda:{}", ordinal_,
                            where.device));
    }
    return where.type != cudaMemoryTypeDevice && where.type != cudaMemoryTypeManaged;
  }

  [[nodiscard]] OnHost locate(const std::byte* samples, const Output& output) const {
    return {.samples = samples != nullptr && on_host(samples),
            .spectra = !output.spectra.empty() && on_host(output.spectra.data()),
            .spikes = !output.spikes.empty() && on_host(output.spikes.data())};
  }

  [[nodiscard]] std::size_t transforms_at_once(const OnHost& host) const {
    return host.samples ? setup_.transforms(samples_room_) : unlimited;
  }

  [[nodiscard]] std::size_t rows_at_once(const OnHost& host) const {
    return std::min({pipeline_.max_rows(), transforms_at_once(host) / setup_.options.integrate,
                     host.spectra ? spectra_room_ / setup_.bins : unlimited,
                     host.spikes ? spikes_room / setup_.options.spikes_per_row : unlimited});
  }

  SampleSource upload(const std::byte* samples, std::size_t transforms, const OnHost& host,
                      cudaStream_t stream) {
    if (!host.samples) return pipeline_.source(samples);
    check_cuda(cudaMemcpyAsync(samples_.data(), samples, setup_.extent(transforms) * sample_bytes_,
                               cudaMemcpyHostToDevice, stream),
               "uploading samples");
    return pipeline_.source(samples_.data());
  }

  [[nodiscard]] Output stage(Output output, const OnHost& host) const {
    if (host.spectra) output.spectra = {spectra_.data(), output.spectra.size()};
    if (host.spikes) output.spikes = {spikes_.data(), output.spikes.size()};
    return output;
  }

  template <typename T>
  static void download(std::span<T> wanted, std::span<T> staged, cudaStream_t stream) {
    if (wanted.data() == staged.data()) return;
    check_cuda(cudaMemcpyAsync(wanted.data(), staged.data(), wanted.size_bytes(),
                               cudaMemcpyDeviceToHost, stream),
               "downloading rows");
  }

  void gather(const std::byte* samples, std::size_t transforms, const OnHost& host, double* carry,
              cudaStream_t stream) {
    const std::size_t most = std::min(pipeline_.max_transforms(), transforms_at_once(host));
    for (std::size_t done = 0; done < transforms; done += most) {
      const std::size_t count = std::min(most, transforms - done);
      const std::byte* first = samples + done * setup_.hop * sample_bytes_;
      pipeline_.add(upload(first, count, host, stream), count, carry, stream);
    }
  }

  const Setup& setup_;
  int ordinal_;
  std::size_t sample_bytes_;
  RowPipeline pipeline_;
  std::size_t samples_room_;
  std::size_t spectra_room_;
  GpuArray<std::byte> samples_;
  GpuArray<float> spectra_;
  GpuArray<Spike> spikes_;
  GpuArray<double> open_row_;
  GpuArray<double> long_row_;  // A row of `run` that does not pass through in one piece.
};

}  // namespace
}  // namespace cuda

void require_gpu(int ordinal) {
  int gpus = 0;
  // Opening the device is slower than counting, but its error says what is wrong.
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || ordinal >= gpus)
    open_device("cuda:" + std::to_string(ordinal));
}

std::unique_ptr<Engine> make_cuda_engine(const Setup& setup, int ordinal) {
  require_gpu(ordinal);
  const CudaScope scope(ordinal);
  return std::make_unique<cuda::CudaEngine>(setup, ordinal);
}

}  // namespace gpudyno::spectrum
