#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "gpudyno/sweep.hpp"
#include "spectrum/fft/reference.hpp"

namespace gpudyno::spectrum {

/// All that a sweep reports for its last lane.
struct Swept {
  std::vector<Hit> spikes;
  std::vector<Hit> pulses;
  std::vector<float> spectra;
  std::vector<std::vector<float>> profiles;  ///< Of the first few pulses.
  LaneStatus status;
};

/// Under the `seti` detector. Adds `piece` samples at a time.
Swept sweep_of(const SweepOptions& options, std::span<const std::byte> samples,
               std::size_t piece = std::size_t{1} << 30);
Swept sweep_of(const SweepOptions& options, const ComplexFloats& samples,
               std::size_t piece = std::size_t{1} << 30);

/// The same under the default detector.
Swept local_sweep_of(const SweepOptions& options, const ComplexFloats& samples,
                     std::size_t piece = std::size_t{1} << 30);

/// Of power 1.
ComplexFloats gaussian_noise(std::size_t samples, std::uint32_t seed = 1);
/// Adds a tone that starts at `cycles` a sample and drifts by `chirp` cycles a sample squared. It
/// is on for the first `on` samples of every `period`.
void add_signal(ComplexFloats& samples, double amplitude, double cycles, double chirp,
                std::size_t on = 1, std::size_t period = 1);

bool same_hit(const Hit& a, const Hit& b);
testing::AssertionResult same_hits(const std::vector<Hit>& a, const std::vector<Hit>& b);

}  // namespace gpudyno::spectrum
