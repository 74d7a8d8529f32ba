#pragma once

#include "spectrum/detect/stage.hpp"

namespace gpudyno::spectrum {

/// Shows the listener the rows of the middle rate, and is the `seti` detector's search for spikes
/// in each row at each rate.
class SpikeStage final : public SearchStage {
 public:
  SpikeStage(StageContext& context, std::size_t lane);

  void advance(const SlidingBuffer& samples, bool last) override;
  [[nodiscard]] std::uint64_t keep_from() const override {
    return piecewise() ? first_sample_to_add() : next_row_ * row_step();
  }
  [[nodiscard]] std::size_t kept() const override {
    return piecewise() ? samples_in_piece() : samples_in(1);
  }
  [[nodiscard]] double cost() const override { return context().local() ? 0 : points_per_sample(); }
  void describe(LaneStatus& status) const override;

 private:
  void show_rows(const SlidingBuffer& samples, IndexRange rows);
  void show(std::uint64_t first_row, const Output& made);
  void search(const SlidingBuffer& samples, IndexRange rows, IndexRange tried);

  HitMerger merger_;
  std::vector<Spike> spikes_;
  std::uint64_t next_row_ = 0;
  std::uint64_t spoiled_rows_ = 0;
  std::uint64_t first_spoiled_row_ = 0;
};

}  // namespace gpudyno::spectrum
