// The trial periods of a segment, their thresholds, and the meaning of a fold's key.
#pragma once

#include <span>
#include <vector>

#include "gpudyno/sweep.hpp"
#include "spectrum/detect/fold_job.hpp"

namespace gpudyno::spectrum {

class Folds {
 public:
  Folds(std::size_t segment, std::size_t integrate, double threshold);

  [[nodiscard]] const std::vector<Period>& periods() const { return periods_; }
  /// With all but the arrays and their sizes filled in.
  [[nodiscard]] FoldJob job() const;
  /// The period, power and score of a key that is not 0.
  [[nodiscard]] Hit pulse(FoldKey key) const;
  /// Folds one segment's powers at a period that pulse() gave.
  [[nodiscard]] std::vector<float> profile(std::span<const float> powers, double period_rows) const;

  /// The best of the folds whose pulses stray under two rows from those of that period; or 0.
  [[nodiscard]] FoldKey best_near(std::span<const float> powers, double period_rows) const;
  /// In order, the rows that add up to the largest value of that fold of one segment's powers.
  [[nodiscard]] std::vector<std::size_t> rows_of_peak(std::span<const float> powers,
                                                      FoldKey key) const;

 private:
  unsigned segment_;
  unsigned halvings_;
  std::vector<Period> periods_;
};

}  // namespace gpudyno::spectrum
