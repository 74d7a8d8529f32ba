// The slow and obvious definitions, in double precision, for tests and benchmarks.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "gpudyno/sweep.hpp"

namespace gpudyno::spectrum {

struct ExactRow {
  std::vector<double> spectrum;
  std::vector<double> ratios;  ///< Of each bin, in FFT order, to the mean; 0 if not searched.
};

/// The row that starts at `samples`. Takes quadratic time in the length's odd factor.
ExactRow exact_row(const Options& options, const void* samples);

using ComplexFloats = std::vector<std::complex<float>>;

/// Of `count` samples in the options' format. Takes time as exact_row does, for each chunk.
ComplexFloats exact_whitened(const Options& options, const void* samples, std::size_t count);
/// `samples` start at number `first` of the recording. The chirp is in cycles a sample squared.
ComplexFloats exact_dechirped(std::span<const std::complex<float>> samples, std::uint64_t first,
                              long double chirp);

/// The pulse search in one segment of one bin.
class ExactFolds {
 public:
  ExactFolds(std::size_t segment, std::size_t integrate, double threshold);

  /// The period, power and score of the best fold, however low. The powers lie `pitch` apart.
  [[nodiscard]] Hit best(const float* powers, std::size_t pitch) const;

 private:
  struct Trial {
    std::size_t terms;
    double period;
    std::vector<double> thresholds;  // One for each number of halvings.
  };

  std::size_t segment_;
  std::vector<Trial> trials_;
};

/// The L2 norm of the difference over that of `exact`.
double relative_error(std::span<const float> values, std::span<const double> exact);

}  // namespace gpudyno::spectrum
