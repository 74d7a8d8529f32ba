#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "spectrum/stream/analysis.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {

/// Shrinks one length's spectra to a Picture of fixed size. It keeps maxima, so that one bin of
/// one row still shows. It need not know how many rows will come: when full, it halves its lines.
class Overview {
 public:
  static constexpr std::size_t most_columns = 1024;
  static constexpr std::size_t most_lines = 512;

  /// `options` says in what order and unit the spectra come.
  Overview(const Axes& axes, const Options& options);

  /// From any thread, in any order. Spoiled rows are left out.
  void add(const RowBatch& rows);
  [[nodiscard]] Picture picture() const;

 private:
  std::uint64_t make_room(std::uint64_t last_row);
  [[nodiscard]] std::vector<float> to_columns(std::span<const float> bins, std::size_t first_bin,
                                              std::size_t group = 1) const;

  std::size_t bins_;
  std::size_t lowest_frequency_;  // Its place in a row.
  bool falling_;
  bool decibels_;
  std::size_t bins_per_column_;
  std::size_t columns_;
  std::size_t bins_per_sum_;  // More than 1 only in the widest bands.

  std::mutex mutex_;
  std::uint64_t rows_per_line_ = 1;
  std::uint64_t rows_ = 0;
  std::uint64_t summed_rows_ = 0;
  std::vector<float> cells_;
  std::vector<double> sums_;
};

}  // namespace gpudyno::spectrum
