#include "spectrum/stream/tally.hpp"

#include <algorithm>
#include <tuple>

#include "core/format.hpp"

namespace gpudyno::spectrum {

Harvest::Harvest(const RowBatch& rows) : row_count(rows.count) {
  const std::size_t slots = rows.spikes.size() / rows.count;
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::span<const Spike> row = rows.spikes.subspan(i * slots, slots);
    if (row[0].spoiled()) {
      if (spoiled_rows++ == 0) first_spoiled_row = rows.first + i;
      continue;
    }
    for (const Spike& spike : row) {
      if (spike.found()) hits.push_back({rows.first + i, spike.bin, spike.power});
    }
  }
}

void Tally::add(const Harvest& harvest) {
  rows_ += harvest.row_count;
  spikes_ += harvest.hits.size();
  if (spoiled_rows_ == 0) first_spoiled_row_ = harvest.first_spoiled_row;
  spoiled_rows_ += harvest.spoiled_rows;
  for (const Hit& hit : harvest.hits) {
    if (hit.power <= weakest_kept_) continue;
    strongest_.push_back(hit);
    if (strongest_.size() == 2 * kept) prune();
  }
}

void Tally::prune() {
  std::ranges::sort(strongest_, [](const Hit& a, const Hit& b) {
    return std::tie(b.power, a.row, a.bin) < std::tie(a.power, b.row, b.bin);
  });
  if (strongest_.size() < kept) return;
  strongest_.resize(kept);
  weakest_kept_ = strongest_.back().power;
}

void Tally::finish(Search& search, const Warn& warn) {
  prune();
  search.rows = rows_;
  search.spikes = spikes_;
  search.strongest = strongest_;
  if (spoiled_rows_ == 0) return;
  const std::string which = spoiled_rows_ == 1 ? formatted("row {} has", first_spoiled_row_)
                                               : formatted("{} rows, from row {} on, have",
                                                           spoiled_rows_, first_spoiled_row_);
  warn(formatted("at length {}, {} a power that is NaN or too large for float32, and so no spikes",
                 search.axes.length, which));
}

}  // namespace gpudyno::spectrum
