// Whitening on the CPU, in double precision.
#pragma once

#include <cstddef>
#include <vector>

#include "spectrum/cpu/wide_fft.hpp"
#include "spectrum/setup.hpp"

namespace gpudyno::spectrum::cpu {

/// For one thread at a time.
class Whitener {
 public:
  explicit Whitener(std::size_t chunk);

  /// Writes one chunk as interleaved complex floats.
  void run(Layout layout, const std::byte* samples, float* out);

 private:
  void sum_bands();

  std::size_t chunk_;
  std::size_t band_;
  WideFft fft_;
  std::vector<Wide> in_;
  std::vector<Wide> out_;
  std::vector<double> power_;  // From the lowest frequency up.
  std::vector<double> sums_;   // Of the band that starts at each bin.
};

/// A whole recording as one chunk.
std::vector<float> whiten_short(Layout layout, const std::byte* samples, std::size_t count);

}  // namespace gpudyno::spectrum::cpu
