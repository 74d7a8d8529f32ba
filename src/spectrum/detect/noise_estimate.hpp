// The local detector's noise across the band, which is estimated and kept on the device.
#pragma once

#include "spectrum/detect/kernels.hpp"
#include "spectrum/detect/noise_law.hpp"
#include "spectrum/detect/sliding_buffer.hpp"
#include "spectrum/fft/engine.hpp"

namespace gpudyno::spectrum {

/// The options with which the local detector transforms: raw powers, and DC's main lobe excluded.
Options for_local_detector(Options options);

/// Holds the estimates of some successive windows.
class NoiseEstimate {
 public:
  /// `setup` is of for_local_detector's options. It, the device and the kernels must outlive this.
  NoiseEstimate(const Setup& setup, Device& device, Queue& queue, SweepKernels& kernels);

  [[nodiscard]] const NoiseLaw& law() const { return law_; }
  [[nodiscard]] NoiseWindows windows() const { return screen_.windows; }
  [[nodiscard]] std::size_t most_windows() const;
  /// Of the latest estimate.
  [[nodiscard]] const NoiseJob& job() const { return job_; }
  [[nodiscard]] std::uint64_t first_window() const { return screen_.first_window; }

  /// Queues the transforms of the windows' pilots, and their estimates. `samples` start with the
  /// first pilot. A pilot has fewer `rows` than usual only if the whole recording has.
  void from_samples(Engine& engine, const std::byte* samples, std::uint64_t first_window,
                    std::size_t windows, std::size_t rows);
  /// The same from the pilots' powers.
  void from_powers(const float* powers, std::size_t windows, std::size_t rows);
  /// For rows of those windows.
  [[nodiscard]] Screen screen(std::uint64_t first_row, std::size_t rates) const;

 private:
  const Setup* setup_;
  Queue* queue_;
  SweepKernels* kernels_;
  NoiseLaw law_;
  Buffer searched_;
  ScratchBuffer pilots_;
  ScratchBuffer cells_;
  NoiseJob job_{};
  Screen screen_{};
};

}  // namespace gpudyno::spectrum
