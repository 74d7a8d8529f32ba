#pragma once

#include "spectrum/detect/noise_estimate.hpp"
#include "spectrum/detect/row_search.hpp"
#include "spectrum/detect/stage.hpp"

namespace gpudyno::spectrum {

/// The local detector's search for spikes. The device estimates the noise and screens each row at
/// each rate; the host looks again at those that the screen leaves unsettled. It reads the samples
/// as they came: it needs no whitening, which would leak into their dropouts.
class LocalStage final : public SearchStage {
 public:
  LocalStage(StageContext& context, std::size_t lane);

  void advance(const SlidingBuffer& samples, bool last) override;
  [[nodiscard]] std::uint64_t keep_from() const override;
  [[nodiscard]] std::size_t kept() const override;
  [[nodiscard]] double cost() const override { return points_per_sample(); }
  void describe(LaneStatus& status) const override;

 private:
  /// A row at a rate, by its place in a piece, and where its powers are.
  struct Unsettled {
    std::size_t item;
    std::size_t place;
    std::vector<Spike> spikes;
  };

  void estimate(const SlidingBuffer& samples, std::uint64_t rows);
  void fetch_estimate();
  void search_long_row(std::uint64_t row, const Output& made);
  void search(const SlidingBuffer& samples, IndexRange rows, IndexRange tried);
  void settle(const SlidingBuffer& samples, IndexRange rows, IndexRange tried,
              std::span<const Spike> screened, std::span<const float> powers);
  void look_again(IndexRange rows, IndexRange tried, std::span<const float> powers);
  void report(IndexRange rows, IndexRange tried, std::span<const Spike> screened);
  [[nodiscard]] Drift about_middles(IndexRange tried) const;
  [[nodiscard]] std::size_t examined_piece() const;

  NoiseEstimate noise_;
  std::vector<RowSearch> searches_;  // One for each thread.
  HitMerger merger_;
  std::size_t most_in_row_;
  std::vector<float> shapes_;  // The weights of the estimate's windows, then their variances.
  std::vector<Spike> screened_;
  std::vector<Unsettled> unsettled_;
  bool crowded_ = false;  // Whether most rows lately needed a second look.
  std::uint64_t estimated_windows_ = 0;
  LaneStatus counts_;
};

}  // namespace gpudyno::spectrum
