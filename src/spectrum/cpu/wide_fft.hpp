#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <vector>

namespace gpudyno::spectrum::cpu {

// KissFFT computes its twiddles in the working precision, so floats would miss our error bound.
using Wide = std::complex<double>;

/// A forward transform of any length, through KissFFT. Threads may share one.
class WideFft {
 public:
  explicit WideFft(std::size_t length);

  /// Elements in each of the two arrays of run().
  [[nodiscard]] std::size_t room() const { return padded_; }
  /// Spoils `in`.
  void run(Wide* in, Wide* out) const;

 private:
  struct Kiss;

  std::size_t length_;
  std::size_t padded_;
  std::shared_ptr<const Kiss> kiss_;
  std::vector<Wide> turns_;
  std::vector<Wide> chirp_spectrum_;
};

}  // namespace gpudyno::spectrum::cpu
