// Cuts a recording into blocks that can be computed apart, in memory that is fixed beforehand.
#pragma once

#include <cstdint>
#include <vector>

#include "spectrum/stream/stream_context.hpp"

namespace gpudyno::spectrum {

/// One length's way through the samples. Its unit is a row or, when rows are too long to hold, a
/// single transform.
struct BlockLane {
  BlockLane(const StreamLane& lane, bool with_spikes);

  bool piecewise;
  std::size_t step;    ///< Samples from one unit to the next.
  std::size_t extent;  ///< Samples that a unit reads.
  std::size_t points;  ///< Samples that its transforms take, all together.
  std::size_t bins;
  std::size_t spike_slots;
  std::size_t inputs;
  std::size_t row_step;
};

/// The units of a lane that one block computes.
struct Share {
  std::uint64_t first_unit = 0;
  std::size_t units = 0;
  std::size_t offset = 0;  ///< Of the first unit's samples in the block.
  std::size_t samples = 0;
};

/// Block k computes the units that start in its own samples, k * size() and the size() - 1 after.
/// To finish them it reads on into the next block's.
class Blocks {
 public:
  /// Blocks come near `wanted` samples, unless they would then take too much memory or time.
  Blocks(std::vector<BlockLane> lanes, std::size_t wanted, bool with_spectra, std::size_t channels);

  [[nodiscard]] const std::vector<BlockLane>& lanes() const { return lanes_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The most samples that any block reads.
  [[nodiscard]] std::size_t capacity() const;
  [[nodiscard]] std::size_t samples_read(std::uint64_t block) const;
  /// The most rows of this lane that a block holds at once.
  [[nodiscard]] std::size_t most_rows(const BlockLane& lane) const;
  /// When the block got `samples` samples.
  [[nodiscard]] Share share(const BlockLane& lane, std::uint64_t block, std::size_t samples) const;

 private:
  std::vector<BlockLane> lanes_;
  std::size_t size_;
};

}  // namespace gpudyno::spectrum
