#pragma once

#include <cstdint>
#include <vector>

#include "spectrum/stream/outcome.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {

/// What the spike slots of some rows hold.
struct Harvest {
  explicit Harvest(const RowBatch& rows);

  std::size_t row_count;
  std::vector<Hit> hits;
  std::uint64_t spoiled_rows = 0;
  std::uint64_t first_spoiled_row = 0;
};

/// Counts one length's rows and spikes, in their order, and keeps the strongest.
class Tally {
 public:
  static constexpr std::size_t kept = 2000;

  void add(const Harvest& harvest);
  /// Fills in the counts and the strongest, and warns of spoiled rows.
  void finish(Search& search, const Warn& warn);

 private:
  void prune();

  std::uint64_t rows_ = 0;
  std::uint64_t spikes_ = 0;
  std::uint64_t spoiled_rows_ = 0;
  std::uint64_t first_spoiled_row_ = 0;
  std::vector<Hit> strongest_;
  float weakest_kept_ = 0;
};

}  // namespace gpudyno::spectrum
