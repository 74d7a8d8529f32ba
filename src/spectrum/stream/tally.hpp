#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "spectrum/stream/analysis.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {

/// What a search of some rows has found.
struct HitBatch {
  std::size_t row_count = 0;
  std::vector<Hit> hits;
  std::vector<std::uint64_t> spoiled_rows;

  /// Takes in what was found in other bins of the same rows.
  void join(const HitBatch& other);
  /// By row, then the strongest first. Returns how many hits were past `most` in their row.
  std::size_t put_in_order(std::size_t most);
};

/// From the spike slots. Those of a band's coarse channel, of that length, get their place in it.
HitBatch hits_in_slots(const RowBatch& rows, std::size_t coarse_length = 0);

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
