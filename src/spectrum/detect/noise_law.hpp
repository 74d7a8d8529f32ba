// How the powers of Gaussian noise are distributed in the rows of one set of options.
#pragma once

#include <cstddef>
#include <vector>

#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {

/// Bins on each side of a tone that the window's main lobe fills, if the tone is on a bin.
unsigned main_lobe(Window window);

class NoiseLaw {
 public:
  /// `options` has its threshold filled in.
  explicit NoiseLaw(const Options& options);

  /// That one bin of noise passes the threshold.
  [[nodiscard]] double chance() const { return chance_; }
  /// How many independent transforms so many successive rows are worth.
  [[nodiscard]] double terms(std::size_t rows = 1) const;
  /// So many neighbouring bins are worth one independent one.
  [[nodiscard]] double bin_correlation() const { return bin_correlation_; }
  /// Of the mean of so many neighbouring bins in a row, whose own mean is 1.
  [[nodiscard]] double variance_of_mean(double bins) const;
  /// The logarithm of a power's mean, less the mean of its logarithm.
  [[nodiscard]] double log_bias() const;
  [[nodiscard]] double log_variance() const;
  /// The mean of min(power, cap), and that of the powers under `cap`.
  [[nodiscard]] double capped_mean(double cap) const;
  [[nodiscard]] double mean_under(double cap) const;

  /// The threshold, raised so that noise still passes with chance(): for transforms that overlap,
  /// and for an estimate of the noise whose logarithm has that variance.
  [[nodiscard]] float threshold(double variance) const;
  /// The median of |a - b| / (a + b) for two independent powers.
  [[nodiscard]] double median_contrast() const;
  /// The threshold for a row in which only that share of the contrasts is under their median.
  [[nodiscard]] float uneven_threshold(double share) const;

 private:
  double integrate_;
  double lag_step_ = 1;
  std::vector<double> correlations_;  // Of transforms lag_step_, 2 lag_step_... apart.
  double bin_correlation_ = 1;
  double chance_;
  double terms_ = 1;
  std::vector<float> thresholds_;  // By variance.
};

}  // namespace gpudyno::spectrum
