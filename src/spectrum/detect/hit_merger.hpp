#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gpudyno/sweep.hpp"

namespace gpudyno::spectrum {

/// How a signal shows at the rates next to its own. A hit covers a row or a segment.
struct Smear {
  /// For hits that cover so many rows each.
  Smear(const Options& lane, Detector detector, std::size_t rows, double step);

  /// By a signal during a hit, when its rate is that far off.
  [[nodiscard]] double bins_crossed(double chirp_error) const;
  /// The frequency at the middle of the hit's time, in bins from 0 to the length. It is the same at
  /// each rate.
  [[nodiscard]] double middle_bin(const Hit& hit) const;

  bool centred;  ///< Whether a hit's `bin` is that frequency already.
  std::size_t length;
  double bin_width;    ///< In Hz.
  double row_seconds;  ///< From one row's start to the next's.
  double hit_seconds;
  std::size_t hit_rows;
  double chirp_step;
  /// The power at which a spike stands out of the noise as one of 22 does in a single transform.
  double spike_level;
};

/// Whether the pulse comes from a fold of at most five terms, as one burst alone gives.
constexpr bool may_be_one_burst(const Hit& pulse, std::size_t segment) {
  return 6 * pulse.period_rows > static_cast<double>(segment);
}

/// Passes hits on in their order. Given a Smear, it holds each row's back and merges them.
class HitMerger {
 public:
  using Receiver = std::function<void(std::span<const Hit>)>;

  HitMerger(std::optional<Smear> smear, Receiver receiver)
      : smear_(smear), receiver_(std::move(receiver)) {}

  [[nodiscard]] bool merges() const { return smear_.has_value(); }
  /// Merging ranks by strength times `level`. A pulse needs its bin's mean there: a strong train
  /// raises that mean, and so scores no higher in its own bin than its faint traces do in others.
  void add(const Hit& hit, double level = 1);
  /// `row_is_whole` if no more hits will come for the latest row.
  void deliver(bool row_is_whole);

 private:
  void merge_row();

  std::optional<Smear> smear_;
  Receiver receiver_;
  std::vector<Hit> row_;
  std::vector<double> levels_;
  std::vector<Hit> ready_;
};

}  // namespace gpudyno::spectrum
