// spectrum.pulses: the pulse search in one segment of many bins, whose powers are resident.
#pragma once

#include <vector>

#include "measure/bench.hpp"
#include "spectrum/detect/folds.hpp"
#include "spectrum/detect/kernels.hpp"
#include "spectrum/fft/reference.hpp"

namespace gpudyno {

/// Noise with a pulse train in every bin. Every bin must report a pulse, and bins spread over the
/// input are compared with the reference.
class PulseWorkload {
 public:
  PulseWorkload(Bench& bench, std::size_t segment, std::size_t bins);

  [[nodiscard]] const spectrum::FoldJob& job() const { return job_; }
  [[nodiscard]] const spectrum::ExactFolds& reference() const { return reference_; }
  void poison() const;
  /// What the job's keys say: a pulse for each bin, with a score of 0 for none.
  [[nodiscard]] std::vector<spectrum::Hit> pulses() const;
  [[nodiscard]] Check check(std::span<const spectrum::Hit> pulses) const;

 private:
  Bench* bench_;
  spectrum::Folds folds_;
  spectrum::ExactFolds reference_;
  Buffer powers_;
  Buffer periods_;
  Buffer keys_;
  spectrum::FoldJob job_;
  std::vector<spectrum::Hit> probes_;
};

void race_pulses(Bench& bench);

}  // namespace gpudyno
