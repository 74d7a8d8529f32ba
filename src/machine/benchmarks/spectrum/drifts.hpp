// spectrum.sweep: the spikes of each row at each chirp rate, in the shape of a SETI@home work unit.
#pragma once

#include <vector>

#include "gpudyno/sweep.hpp"
#include "measure/bench.hpp"
#include "spectrum/detect/rates.hpp"
#include "spectrum/fft/reference.hpp"

namespace gpudyno {

/// Noise and one drifting tone. Every row at every rate must have a spike, each row's strongest
/// must be the tone, and some rows and rates are compared with the reference.
class DriftWorkload {
 public:
  DriftWorkload(Bench& bench, std::size_t length, std::size_t rates);

  [[nodiscard]] const spectrum::SweepOptions& options() const { return options_; }
  [[nodiscard]] const spectrum::ChirpRates& rates() const { return rates_; }
  [[nodiscard]] Span input() const { return input_.span(); }
  /// Rows times rates.
  [[nodiscard]] std::size_t items() const { return rows * rates_.count(); }
  /// Of a spike for each item, the rates of a row side by side.
  [[nodiscard]] Check check(std::span<const spectrum::Spike> spikes) const;

 private:
  static constexpr std::size_t rows = 8;

  struct ProbedRate {
    std::size_t item;
    spectrum::ExactRow exact;
  };

  spectrum::SweepOptions options_;
  spectrum::ChirpRates rates_;
  std::size_t tone_rate_;
  std::size_t tone_bin_;
  Buffer input_;
  std::vector<ProbedRate> probes_;
};

void race_drifts(Bench& bench);

}  // namespace gpudyno
