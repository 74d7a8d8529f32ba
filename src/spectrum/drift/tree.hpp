// The first look of the drift search: the strongest straight path from each group of starts.
#pragma once

#include <memory>
#include <span>

#include "device/device.hpp"
#include "spectrum/detect/sliding_buffer.hpp"
#include "spectrum/drift/kernels.hpp"

namespace gpudyno::spectrum {

inline constexpr int max_tree_rows = 2048;
inline constexpr int max_slope = 2048;

/// The standard deviation of a sum of so many powers of noise, over the mean difference of two
/// sums.
double deviation_per_difference(double terms);

std::unique_ptr<DriftKernels> make_drift_kernels(const Device& device, Queue& queue);

/// What is searched. Slopes are in columns per row, and levels in standard deviations.
struct TreeShape {
  int rows = 2;
  double least_slope = 0;
  double most_slope = 0;
  /// A row took so long that a signal may be spread over all the columns that it crossed.
  bool smeared = false;
  int log2_cell = 8;
  double terms = 1;  ///< Powers of noise in each value.
  float bar = 6;
  bool offset =
      false;  ///< Values are no plain sums of powers, so their level says nothing of their noise.

  /// The rows of the whole tree, of which the last may be missing.
  [[nodiscard]] int padded_rows() const;
  [[nodiscard]] double steepest() const { return std::max(-least_slope, most_slope); }
  /// The most columns that any path lies from its start.
  [[nodiscard]] int reach() const;
  /// How many are worth telling apart from each start.
  [[nodiscard]] double paths() const;
};

struct TreePath {
  /// From the key of the group that starts at that column.
  TreePath(const TreeShape& shape, PathKey key, int group_column);

  /// The first of its `width` columns in that row.
  [[nodiscard]] int column(int row) const;
  /// As TreeShape::bar.
  [[nodiscard]] float level(const Plane& weighed) const;

  int padded_rows;
  int step;  ///< Columns by which it moves at a time.
  int width;
  int start;
  int shear;
  int move;
  float sum;
};

/// For one thread at a time. Arrays are in the device's memory.
class TreeSearch {
 public:
  /// The device and the queue must outlive it.
  TreeSearch(Device& device, Queue& queue);

  /// Queues the weighing of the powers by their noise. The job's arrays last until the next call.
  WeighJob weigh(const Plane& powers, const TreeShape& shape);
  /// Queues the search of the paths that start at `first` and on, one group for each key. `first`
  /// may lie outside the plane, and is a multiple of starts_in_group.
  void search(const Plane& weighed, const TreeShape& shape, int first, std::span<PathKey> keys);
  [[nodiscard]] DriftKernels& kernels() const { return *kernels_; }

  /// What its scratch comes to.
  static std::size_t bytes_for(const TreeShape& shape, int columns, bool on_cpu);

 private:
  void search_octave(const Plane& weighed, const TreeShape& shape, int first, int starts,
                     CombineJob last);
  void run_passes(CombineJob first, const CombineJob& last, int rows);

  Queue* queue_;
  bool on_cpu_;
  std::unique_ptr<DriftKernels> kernels_;
  ScratchBuffer weighed_;
  ScratchBuffer cells_;
  ScratchBuffer trends_;
  ScratchBuffer widened_;
  ScratchBuffer sums_;
};

}  // namespace gpudyno::spectrum
