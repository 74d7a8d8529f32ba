#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "spectrum/fft/cpu/transform.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum::cpu {

/// For one thread at a time.
class Whitener {
 public:
  explicit Whitener(std::size_t chunk);

  /// Writes one chunk as interleaved complex floats.
  void run(SampleLayout layout, const std::byte* samples, float* out);

 private:
  void sum_bands();

  std::size_t chunk_;
  std::size_t band_;
  std::unique_ptr<CpuTransform> transform_;
  hwy::AlignedFreeUniquePtr<std::byte[]> work_;
  std::vector<double> power_;  // From the lowest frequency up.
  std::vector<double> sums_;   // Of the band that starts at each bin.
};

/// A whole recording as one chunk. A single sample, which fills no row, becomes 0.
std::vector<float> whiten_short(SampleLayout layout, const std::byte* samples, std::size_t count);

}  // namespace gpudyno::spectrum::cpu
