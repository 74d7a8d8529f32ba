// The slow and obvious definition of a row, in double precision, for tests and benchmarks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

struct ExactRow {
  std::vector<double> spectrum;
  std::vector<double> ratios;  ///< Of each bin, in FFT order, to the mean; 0 if not searched.
};

/// The row that starts at `samples`. Takes quadratic time in the length's odd factor.
ExactRow exact_row(const Options& options, const void* samples);

/// The L2 norm of the difference over that of `exact`.
double relative_error(std::span<const float> values, std::span<const double> exact);

}  // namespace gpudyno::spectrum
