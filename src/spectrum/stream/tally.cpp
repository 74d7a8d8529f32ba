#include "spectrum/stream/tally.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace gpudyno::spectrum {

void HitBatch::join(const HitBatch& other) {
  row_count = other.row_count;
  hits.insert(hits.end(), other.hits.begin(), other.hits.end());
  spoiled_rows.insert(spoiled_rows.end(), other.spoiled_rows.begin(), other.spoiled_rows.end());
}

std::size_t HitBatch::put_in_order(std::size_t most) {
  std::ranges::sort(spoiled_rows);
  spoiled_rows.erase(std::ranges::unique(spoiled_rows).begin(), spoiled_rows.end());
  std::ranges::stable_sort(hits, {}, [](const Hit& hit) { return std::pair(hit.row, -hit.power); });
  std::size_t kept = 0;
  for (const Hit& hit : hits) {
    if (kept < most || hits[kept - most].row != hit.row) hits[kept++] = hit;
  }
  const std::size_t dropped = hits.size() - kept;
  hits.resize(kept);
  return dropped;
}

HitBatch hits_in_slots(const RowBatch& rows, std::size_t coarse_length) {
  HitBatch batch{.row_count = rows.count};
  const std::size_t slots = rows.spikes.size() / rows.count;
  for (std::size_t i = 0; i < rows.count && slots > 0; ++i) {
    const std::span<const Spike> row = rows.spikes.subspan(i * slots, slots);
    if (row[0].spoiled()) {
      batch.spoiled_rows.push_back(rows.first + i);
      continue;
    }
    for (const Spike& spike : row) {
      const std::size_t bin =
          coarse_length == 0 ? spike.bin
                             : rows.first_bin + (spike.bin + coarse_length / 2) % coarse_length;
      if (spike.found())
        batch.hits.push_back({rows.first + i, static_cast<std::uint32_t>(bin), spike.power});
    }
  }
  return batch;
}

void Tally::add(const HitBatch& batch) {
  add_rows(batch.row_count, batch.spoiled_rows.size(),
           batch.spoiled_rows.empty() ? 0 : batch.spoiled_rows[0]);
  spikes.add(batch.hits);
}

void Tally::add_rows(std::uint64_t rows, std::uint64_t spoiled, std::uint64_t first_spoiled) {
  rows_ += rows;
  if (spoiled_rows_ == 0) first_spoiled_row_ = first_spoiled;
  spoiled_rows_ += spoiled;
}

void Tally::finish(LaneResult& search, const Warn& warn) {
  search.rows = rows_;
  search.spikes = spikes.count();
  search.strongest = spikes.best();
  if (spoiled_rows_ == 0) return;
  const std::string which = spoiled_rows_ == 1 ? formatted("row {} has", first_spoiled_row_)
                                               : formatted("{} rows, from row {} on, have",
                                                           spoiled_rows_, first_spoiled_row_);
  warn(formatted("at length {}, {} a power that is NaN or too large for float32, and so no spikes",
                 search.axes.length, which));
  if (search.segment == 0) return;
  warn(formatted(
      "at length {}, {}; --whiten zeroes samples that are NaN, and a shorter --segment loses less",
      search.axes.length,
      search.segment == rows_ ? "the only segment holds such a row, so no pulse can be found"
                              : "segments that hold such a row have no pulses"));
}

}  // namespace gpudyno::spectrum
