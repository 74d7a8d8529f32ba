// What a Sweep runs on a device, besides an Engine for each length.
#pragma once

#include <cstddef>
#include <memory>

#include "device/device.hpp"
#include "spectrum/detect/fold_job.hpp"
#include "spectrum/detect/noise_job.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t whitening_chunk = 32768;

/// The most work for one call: enough to fill the device, and little enough for prompt progress.
struct WorkBudget {
  std::size_t cache_bytes;  ///< Of powers that wait to be folded.
  std::size_t points;       ///< Transforms times their length.
  std::size_t additions;    ///< Periods times the rows that each folds.
};

/// Arrays are in the device's memory, and work goes on the queue.
class SweepKernels {
 public:
  SweepKernels() = default;
  SweepKernels(const SweepKernels&) = delete;
  SweepKernels& operator=(const SweepKernels&) = delete;
  SweepKernels(SweepKernels&&) = delete;
  SweepKernels& operator=(SweepKernels&&) = delete;
  virtual ~SweepKernels() = default;

  [[nodiscard]] virtual WorkBudget budget() const = 0;
  /// Some neighbouring columns of a matrix, to host memory. Returns when they are there.
  virtual void read_columns(float* to, const float* from, std::size_t pitch, std::size_t columns,
                            std::size_t rows) = 0;
  /// Writes whole chunks as interleaved complex floats.
  virtual void whiten(SampleLayout layout, const std::byte* samples, std::size_t chunks,
                      float* out) = 0;
  virtual void estimate_noise(const NoiseJob& job) = 0;
  virtual void fold(const FoldJob& job) = 0;
};

// The device and the queue must outlive the kernels.
std::unique_ptr<SweepKernels> make_cpu_kernels(const Device& device);
std::unique_ptr<SweepKernels> make_cuda_kernels(const Device& device, Queue& queue);

inline std::unique_ptr<SweepKernels> make_kernels(const Device& device, Queue& queue) {
  return device.spec().is_cpu() ? make_cpu_kernels(device) : make_cuda_kernels(device, queue);
}

}  // namespace gpudyno::spectrum
