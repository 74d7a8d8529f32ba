// The local detector's second look, on the host, at the bins of a segment that fold well. The folds
// take each bin's mean for its noise, and cannot tell a train from a click, a change of gain, or a
// carrier that passes through.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "spectrum/detect/folds.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {

/// Of one segment at one rate.
class PulseCheck {
 public:
  /// `powers` are rows x bins in host memory, `pitch` floats from one row to the next.
  PulseCheck(const Setup& setup, const Folds& folds, const float* powers, std::size_t pitch);

  /// The pulses of those bins that really repeat, with their bin, period, power and score.
  std::vector<Hit> pulses(std::span<const std::uint32_t> bins, int threads);
  [[nodiscard]] double mean_of(std::uint32_t bin) const;

 private:
  /// A strong bin of a row.
  struct Leaker {
    int bin;
    float power;  ///< With its two neighbours'.
    float skirt;  ///< The amplitude of its leakage, times the distance in bins.
  };

  [[nodiscard]] std::vector<float> without_bursts(std::uint32_t bin, double leeway) const;
  /// Returns the bins whose best fold does not repeat.
  std::vector<std::uint32_t> fold_again(std::span<const std::uint32_t> bins, double leeway,
                                        int threads, std::vector<Hit>& found);
  const std::vector<Leaker>& leakers_in(std::size_t row);
  float usual_leaker_power();
  float less_leakage(std::size_t row, std::uint32_t bin, float power);
  /// The fold itself or one at a multiple of its period, if that repeats; else 0.
  FoldKey repeating_fold(std::uint32_t bin, std::span<const float> series, FoldKey key);
  bool repeats(std::uint32_t bin, std::span<const float> series, FoldKey key);

  const Setup* setup_;
  const Folds* folds_;
  const float* powers_;
  std::size_t pitch_;
  std::size_t rows_;
  int lobe_;
  double terms_;
  double rare_;  // What one power of noise passes once in 1000 times.
  std::vector<std::optional<std::vector<Leaker>>> leakers_;
  std::optional<float> usual_leaker_power_;
};

}  // namespace gpudyno::spectrum
