// The local detector on rows of powers that are on the host already, for a telescope's band.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "spectrum/stream/axes.hpp"
#include "spectrum/stream/tally.hpp"

namespace gpudyno::spectrum {

/// Each coarse channel of a batch is searched by itself, over the noise of that batch's own rows.
class BandSearch {
 public:
  /// `axes` have a band. The options give the window, the overlap, the threshold and the unit.
  BandSearch(const Axes& axes, const Options& options, std::vector<Band> excluded);
  ~BandSearch();
  BandSearch(const BandSearch&) = delete;
  BandSearch& operator=(const BandSearch&) = delete;

  [[nodiscard]] double threshold() const { return options_.threshold.value_or(0); }
  /// That one bin of noise passes it.
  [[nodiscard]] double chance() const { return chance_; }
  /// From any thread.
  HitBatch search(const RowBatch& rows);

 private:
  class Searcher;

  std::unique_ptr<Searcher> borrow(std::size_t width);

  const Axes& axes_;
  Options options_;
  std::vector<Band> excluded_;
  double chance_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Searcher>> idle_;
};

}  // namespace gpudyno::spectrum
