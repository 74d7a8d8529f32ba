#pragma once

#include "spectrum/detect/stage.hpp"

namespace gpudyno::spectrum {

/// Searches each row at each rate, and shows the listener the rows of the middle rate.
class SpikeStage final : public SearchStage {
 public:
  SpikeStage(StageContext& context, std::size_t lane);

  void advance(const SlidingBuffer& samples, bool last) override;
  [[nodiscard]] std::uint64_t keep_from() const override { return next_row_ * row_step(); }
  [[nodiscard]] std::size_t kept() const override { return samples_in(1); }
  [[nodiscard]] double cost() const override { return points_per_sample(); }
  void describe(LaneStatus& status) const override;

 private:
  void show_rows(const SlidingBuffer& samples, IndexRange rows);
  void search(const SlidingBuffer& samples, IndexRange rows, IndexRange tried);

  HitMerger merger_;
  std::vector<Spike> spikes_;
  std::uint64_t next_row_ = 0;
  std::uint64_t spoiled_rows_ = 0;
  std::uint64_t first_spoiled_row_ = 0;
};

}  // namespace gpudyno::spectrum
