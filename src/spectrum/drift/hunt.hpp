// Finds the signals in some columns on the host: the strongest first, each taken out before the
// next is judged, so that none hides another and none is found twice.
#pragma once

#include <memory>
#include <vector>

#include "spectrum/drift/track.hpp"

namespace gpudyno::spectrum {

struct Catch {
  Track track;
  int first_row = 0;
  int end_row = 0;
  double snr = 0;
  bool burst = false;  ///< It shows in too few rows to have a drift.
  /// It is narrower than what it crosses in a row, so it was there for a moment of each.
  bool momentary = false;
};

/// Starts from `first` on, which is a multiple of starts_in_group.
struct StartRun {
  int first = 0;
  int groups = 0;
};

/// The runs of keys that are not 0, joined over gaps of so many columns.
std::vector<StartRun> flagged_runs(std::span<const PathKey> keys, int first, int gap);

/// For one thread at a time.
class Hunter {
 public:
  Hunter();

  /// Room for the powers of the next hunt.
  Plane powers(int rows, int columns);
  /// Looks at the paths from those starts, which are in order.
  std::vector<Catch> hunt(const TreeShape& shape, double threshold, std::vector<StartRun> runs);

 private:
  /// A crowd of signals, or the skirts of one, may have passed for noise until they were taken out.
  /// Returns the starts whose noise has fallen.
  std::vector<StartRun> weigh_again(WeighJob& job, const TreeShape& shape, StartRun all);

  std::unique_ptr<Device> device_;
  std::unique_ptr<Queue> queue_;
  TreeSearch tree_;
  ScratchBuffer memory_;
  Plane powers_{};
};

}  // namespace gpudyno::spectrum
