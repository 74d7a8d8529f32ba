// One search at one length, which follows the samples as they arrive.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "gpudyno/sweep.hpp"
#include "spectrum/detect/hit_merger.hpp"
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
    backend->copy(to.data(), from.data(), from.size_bytes());
  }

  SweepOptions options;
  SweepListener listener;
  std::unique_ptr<Backend> backend;
  WorkBudget budget;
  ScratchBuffer powers;
  ScratchBuffer results;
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
  SearchStage(StageContext& context, std::size_t lane, const Options& options);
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

  [[nodiscard]] double samples_done() const { return rows_done_ * static_cast<double>(row_step()); }

 protected:
  [[nodiscard]] StageContext& context() const { return context_; }
  [[nodiscard]] std::size_t lane() const { return lane_; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const ChirpRates& rates() const { return rates_; }
  [[nodiscard]] std::size_t row_step() const { return setup_.hop * setup_.options.integrate; }
  [[nodiscard]] std::uint64_t rows_in(std::uint64_t samples) const;
  [[nodiscard]] std::size_t samples_in(std::size_t rows) const;
  [[nodiscard]] double points_per_sample() const;
  /// Rows times rates that one call of transform() should take at most.
  [[nodiscard]] std::size_t transform_piece() const;
  /// For hits that cover so many rows each.
  [[nodiscard]] HitMerger merger(
      std::size_t rows, const std::function<void(std::size_t, std::span<const Hit>)>& to) const;

  /// Writes each of the rows at each of the rates, to the device's memory.
  void transform(const SlidingBuffer& samples, IndexRange rows, IndexRange rates,
                 const Output& output);
  void report_progress(double rows_done);

 private:
  StageContext& context_;
  std::size_t lane_;
  Setup setup_;
  ChirpRates rates_;
  std::unique_ptr<Engine> engine_;
  double rows_done_ = 0;
};

}  // namespace gpudyno::spectrum
