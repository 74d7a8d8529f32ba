#pragma once

#include <cstdint>

#include "gpudyno/sweep.hpp"
#include "spectrum/fft/drift.hpp"

namespace gpudyno::spectrum {

/// The chirp rates of one length, numbered from the lowest up.
class ChirpRates {
 public:
  /// Throws Error for rates that make no sense, or too many. A hit sums so many `rows`.
  ChirpRates(const SweepOptions& options, const Options& lane, std::size_t rows = 1);

  [[nodiscard]] std::size_t count() const { return 2 * each_side_ + 1; }
  [[nodiscard]] std::size_t middle() const { return each_side_; }
  [[nodiscard]] bool only_zero() const { return each_side_ == 0 && center_ == 0; }
  [[nodiscard]] double step() const { return step_; }
  /// In Hz/s.
  [[nodiscard]] double value(std::size_t rate) const;
  [[nodiscard]] std::size_t number(double value) const;
  [[nodiscard]] Drift drift(std::size_t first_rate, std::size_t rates,
                            std::int64_t first_sample) const;

 private:
  double center_;
  double step_;
  std::size_t each_side_ = 0;
  FineTurns center_turns_ = 0;
  FineTurns step_turns_ = 0;
};

}  // namespace gpudyno::spectrum
