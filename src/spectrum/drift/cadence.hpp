// A cadence looks at a target (A) and away from it in turn. What is in the sky leaves with the
// target.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spectrum/drift/scan.hpp"
#include "spectrum/drift/signal.hpp"

namespace gpudyno::spectrum {

/// Its signal in each A scan, in their order.
using DriftEvent = std::vector<DriftSignal>;

/// Times count from the start of the first scan.
class Cadence {
 public:
  /// `labels` are capital letters. Throws an input Error if they or the scans make no cadence.
  Cadence(std::string labels, std::vector<ScanFacts> scans, const Warn& warn);

  [[nodiscard]] bool on_target(std::size_t scan) const { return labels_[scan] == 'A'; }
  /// The lines that go through every A scan, within the band that all scans share.
  [[nodiscard]] std::vector<DriftEvent> chains(std::span<const DriftSignal> signals) const;
  /// Where the event would lie in that scan. Its width is how far off that may be.
  [[nodiscard]] DriftSignal expected(const DriftEvent& event, std::size_t scan) const;
  /// Drops the events that some of these signals, of another scan than A, continue.
  void drop_seen(std::vector<DriftEvent>& events, std::size_t scan,
                 std::span<const DriftSignal> signals) const;

 private:
  class Lookup;

  [[nodiscard]] double drift_doubt(const DriftSignal& signal) const;
  /// Under 1 if the two can be one signal.
  [[nodiscard]] double mismatch(const DriftSignal& a, const DriftSignal& b) const;
  void check_names(const Warn& warn) const;

  std::string labels_;
  std::vector<ScanFacts> scans_;
  double lowest_hz_ = -HUGE_VAL;
  double highest_hz_ = HUGE_VAL;
};

/// The line of its first signal, over all of them, with the mean of their SNRs.
DriftSignal line_of(const DriftEvent& event);

}  // namespace gpudyno::spectrum
