// The steps before and after a transform, compiled for each instruction set.
#pragma once

#include <cstddef>

#include "spectrum/setup.hpp"

namespace gpudyno::spectrum::cpu {

struct RowSteps {
  /// Turns one transform's samples into interleaved complex floats.
  void (*unpack)(const Setup& setup, const std::byte* samples, float* out);
  /// Turns a row's summed power into its spectrum.
  void (*write)(const Setup& setup, const float* power, float* spectrum);
  /// Fills a row's spike slots.
  void (*search)(const Setup& setup, const float* power, Spike* spikes);
};

/// The best for this processor.
RowSteps row_steps();

}  // namespace gpudyno::spectrum::cpu
