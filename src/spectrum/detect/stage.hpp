// One search at one length, which follows the samples as they arrive.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "gpudyno/sweep.hpp"
#include "spectrum/detect/hit_merger.hpp"
#include "spectrum/detect/kernels.hpp"
#include "spectrum/detect/rates.hpp"
#include "spectrum/detect/sliding_buffer.hpp"
#include "spectrum/fft/engine.hpp"

namespace gpudyno::spectrum {

/// No row, and no segment that is folded from its samples, may span more.
inline constexpr std::size_t most_held_samples = std::size_t{1} << 27;

/// What the stages of a sweep share. They run one at a time.
struct StageContext {
  StageContext(SweepOptions wanted, SweepListener listening, Stream stream);

  template <typename T>
  void download(std::vector<std::remove_const_t<T>>& to, std::span<T> from) {
    to.resize(from.size());
    copy(to.data(), from.data(), from.size_bytes());
  }
  /// Between any kinds of memory. Returns when all work is done.
  void copy(void* to, const void* from, std::size_t bytes) const;
  /// The device's values where the host can read them, until the next call.
  std::span<const float> on_host(std::span<const float> values);
  [[nodiscard]] bool local() const { return options.detector == Detector::local; }

  SweepOptions options;
  SweepListener listener;
  int threads;  ///< Of the host.
  std::unique_ptr<Device> device;
  std::unique_ptr<Queue> queue;
  std::unique_ptr<SweepKernels> kernels;
  WorkBudget budget;
  ScratchBuffer powers;
  ScratchBuffer results;
  ScratchBuffer downloads;
  std::function<void()> tick;  ///< After each piece of work.
};

struct IndexRange {
  std::uint64_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] std::uint64_t end() const { return first + count; }
};

/// Cuts outer x inner items into pieces of at most `most`, in their order: several whole outer
/// items, or part of one.
void for_each_piece(IndexRange outer, IndexRange inner, std::size_t most,
                    const std::function<void(IndexRange outer, IndexRange inner)>& body);

class SearchStage {
 public:
  SearchStage(StageContext& context, std::size_t lane, const Options& options, bool whitened);
  SearchStage(const SearchStage&) = delete;
  SearchStage& operator=(const SearchStage&) = delete;
  SearchStage(SearchStage&&) = delete;
  SearchStage& operator=(SearchStage&&) = delete;
  virtual ~SearchStage() = default;

  /// Does all that these samples allow. `last` if no more will come.
  virtual void advance(const SlidingBuffer& samples, bool last) = 0;
  /// Earlier samples are no longer needed.
  [[nodiscard]] virtual std::uint64_t keep_from() const = 0;
  /// The most samples that it keeps.
  [[nodiscard]] virtual std::size_t kept() const = 0;
  /// For one sample, in transformed points or the like.
  [[nodiscard]] virtual double cost() const = 0;
  virtual void describe(LaneStatus& status) const = 0;

  /// Whether it is to be given the whitened samples, if there are any.
  [[nodiscard]] bool whitened() const { return whitened_; }
  [[nodiscard]] double samples_done() const { return rows_done_ * static_cast<double>(row_step()); }

 protected:
  [[nodiscard]] StageContext& context() const { return context_; }
  [[nodiscard]] std::size_t lane() const { return lane_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const ChirpRates& rates() const { return rates_; }
  [[nodiscard]] Engine& engine() const { return *engine_; }
  /// Chooses the rates for hits that sum so many rows.
  void choose_rates(std::size_t rows) { rates_ = {context_.options, setup_.options, rows}; }
  [[nodiscard]] std::size_t row_step() const { return setup_.hop * setup_.options.integrate; }
  [[nodiscard]] std::uint64_t rows_in(std::uint64_t samples) const;
  [[nodiscard]] std::size_t samples_in(std::size_t rows) const;
  [[nodiscard]] double points_per_sample() const;
  /// Rows times rates that one call of transform() should take at most.
  [[nodiscard]] std::size_t transform_piece() const;
  /// These two are for hits that cover so many rows each.
  [[nodiscard]] Smear smear_of(std::size_t rows) const;
  [[nodiscard]] HitMerger merger(
      std::size_t rows, const std::function<void(std::size_t, std::span<const Hit>)>& to) const;

  /// The rates for rows from `first_row` on, de-chirped about sample `origin`.
  [[nodiscard]] Drift drift_about(std::uint64_t origin, std::uint64_t first_row,
                                  IndexRange tried) const;
  /// Writes each of the rows at each of the rates, to the device's memory.
  void transform(const SlidingBuffer& samples, IndexRange rows, const Drift& drift,
                 const Output& output, const Screen& screen = {});

  /// Whether rows are so long that they are summed piece by piece, as their samples come.
  [[nodiscard]] bool piecewise() const { return piecewise_; }
  [[nodiscard]] std::uint64_t first_sample_to_add() const { return added_ * setup_.hop; }
  [[nodiscard]] std::size_t samples_in_piece() const {
    return setup_.extent(transforms_in_piece());
  }
  /// Calls `finished` with each row that this completes, in the device's memory.
  void add_pieces(const SlidingBuffer& samples,
                  const std::function<void(std::uint64_t row, const Output&)>& finished);

  void report_progress(double rows_done);

 private:
  [[nodiscard]] std::size_t transforms_in_piece() const;

  StageContext& context_;
  std::size_t lane_;
  bool whitened_;
  Setup setup_;
  ChirpRates rates_;
  bool piecewise_;
  std::uint64_t added_ = 0;  // Transforms.
  std::unique_ptr<Engine> engine_;
  double rows_done_ = 0;
};

}  // namespace gpudyno::spectrum
