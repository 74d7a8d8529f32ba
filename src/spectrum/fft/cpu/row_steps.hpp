// The steps before and after a transform, compiled for each instruction set.
#pragma once

#include <cstddef>

#include "spectrum/fft/drift.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum::cpu {

/// dechirp needs room for this many samples past the last, and may change them.
inline constexpr std::size_t dechirp_stretch = 64;

struct RowSteps {
  /// Turns samples into interleaved complex floats.
  void (*unpack)(SampleLayout layout, std::size_t count, const std::byte* samples, float* out);
  /// Turns one transform's unpacked samples in place.
  void (*dechirp)(Chirp chirp, std::size_t count, float* samples);
  /// Turns a row's summed power into its spectrum.
  void (*write)(const Setup& setup, const float* power, float* spectrum);
  /// Fills a row's spike slots.
  void (*search)(const Setup& setup, const float* power, Spike* spikes);
  /// `weights` are one for each bin, and 0 for those that are not searched.
  Spike (*screen)(const Screen& screen, const float* power, const float* weights, std::size_t bins);
};

/// The best for this processor.
RowSteps row_steps();

}  // namespace gpudyno::spectrum::cpu
