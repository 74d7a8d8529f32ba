#pragma once

#include <algorithm>
#include <cmath>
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

/// Counts hits or signals, in their order, and keeps the strongest.
template <typename T>
class Strongest {
 public:
  static constexpr std::size_t kept = 2000;

  void add(std::span<const T> items) {
    count_ += items.size();
    for (const T& item : items) {
      if (item.strength() <= weakest_kept_) continue;
      best_.push_back(item);
      if (best_.size() == 2 * kept) weakest_kept_ = best().back().strength();
    }
  }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The best first, and the earlier on a tie.
  const std::vector<T>& best() {
    std::ranges::stable_sort(best_, std::greater(), &T::strength);
    if (best_.size() > kept) best_.resize(kept);
    return best_;
  }

 private:
  std::uint64_t count_ = 0;
  std::vector<T> best_;
  float weakest_kept_ = -HUGE_VALF;
};

/// Counts one length's rows and spikes, in their order.
class Tally {
 public:
  void add(const HitBatch& batch);
  void add_rows(std::uint64_t rows, std::uint64_t spoiled, std::uint64_t first_spoiled);
  /// Fills in the counts and the strongest, and warns of spoiled rows.
  void finish(LaneResult& search, const Warn& warn);

  Strongest<Hit> spikes;

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t spoiled_rows_ = 0;
  std::uint64_t first_spoiled_row_ = 0;
};

}  // namespace gpudyno::spectrum
