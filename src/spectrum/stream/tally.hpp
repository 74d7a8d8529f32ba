#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spectrum/stream/analysis.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {

/// What the spike slots of some rows hold.
struct HitBatch {
  explicit HitBatch(const RowBatch& rows);

  std::size_t row_count;
  std::vector<Hit> hits;
  std::uint64_t spoiled_rows = 0;
  std::uint64_t first_spoiled_row = 0;
};

/// Counts hits, in their order, and keeps the best: spikes by power and pulses by score.
class HitRanking {
 public:
  static constexpr std::size_t kept = 2000;

  void add(std::span<const Hit> hits);
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The best first, and the earlier on a tie.
  const std::vector<Hit>& best();

 private:
  std::uint64_t count_ = 0;
  std::vector<Hit> best_;
  float weakest_kept_ = 0;
};

/// Counts one length's rows and spikes, in their order.
class Tally {
 public:
  void add(const HitBatch& batch);
  void add_rows(std::uint64_t rows, std::uint64_t spoiled, std::uint64_t first_spoiled);
  /// Fills in the counts and the strongest, and warns of spoiled rows.
  void finish(LaneResult& search, const Warn& warn);

  HitRanking spikes;

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t spoiled_rows_ = 0;
  std::uint64_t first_spoiled_row_ = 0;
};

}  // namespace gpudyno::spectrum
