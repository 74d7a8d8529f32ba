#pragma once

#include <optional>

#include "spectrum/detect/folds.hpp"
#include "spectrum/detect/stage.hpp"

namespace gpudyno::spectrum {

/// Folds each bin of each segment at each rate. The powers of some rates stand side by side as one
/// matrix, which is made from the samples just before it is folded and so is still in the cache.
/// Where rows integrate so much that their powers are smaller than their samples, it keeps the
/// powers instead.
class PulseStage final : public SearchStage {
 public:
  PulseStage(StageContext& context, std::size_t lane);

  void advance(const SlidingBuffer& samples, bool last) override;
  [[nodiscard]] std::uint64_t keep_from() const override;
  [[nodiscard]] std::size_t kept() const override;
  [[nodiscard]] double cost() const override;
  void describe(LaneStatus& status) const override;

  /// While the pulse is being delivered.
  std::vector<float> profile(const SlidingBuffer& samples, const Hit& pulse);

 private:
  [[nodiscard]] std::size_t columns() const { return rates().count() * setup().bins; }
  // The rows that can be held in either form.
  [[nodiscard]] std::size_t powers_fit() const;
  [[nodiscard]] std::size_t samples_fit() const;
  [[nodiscard]] std::size_t segment_within(std::uint64_t rows) const;
  [[nodiscard]] std::uint64_t first_needed_row() const;
  void choose_what_to_keep();
  void prepare_folds();
  /// The sample that the segment from that row on is de-chirped about.
  [[nodiscard]] std::uint64_t origin_of(std::uint64_t first_row) const;
  void make_powers(const SlidingBuffer& samples, IndexRange rows, IndexRange tried, float* powers);
  void search_whole_segments(const SlidingBuffer& samples);
  void search(const SlidingBuffer& samples, std::uint64_t first_row, std::size_t segments);
  std::vector<double> column_sums(const float* powers, std::size_t columns, std::size_t pitch);
  void collect(const FoldJob& job, std::uint64_t first_row, std::size_t first_column);
  void check_again(const FoldJob& job, std::uint64_t first_row, std::size_t first_column);

  bool centred_;  // Whether each segment has powers of its own, de-chirped about its middle.
  std::size_t segment_;
  std::optional<SlidingBuffer> history_;  // Rows of columns() powers.
  std::size_t history_piece_ = 0;
  std::optional<Folds> folds_;
  ScratchBuffer periods_;
  FoldJob job_{};
  std::optional<HitMerger> merger_;
  std::vector<FoldKey> keys_;
  std::uint64_t rows_ = 0;  // That can be folded so far.
  std::uint64_t next_start_ = 0;
  std::uint64_t searched_rows_ = 0;
  bool delivering_ = false;
};

}  // namespace gpudyno::spectrum
