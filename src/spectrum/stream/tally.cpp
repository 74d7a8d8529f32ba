#include "spectrum/stream/tally.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace gpudyno::spectrum {

HitBatch::HitBatch(const RowBatch& rows) : row_count(rows.count) {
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

void Tally::add(const HitBatch& batch) {
  add_rows(batch.row_count, batch.spoiled_rows, batch.first_spoiled_row);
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
