#include "spectrum/detect/hit_merger.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpudyno::spectrum {
namespace {

/// A row with more hits is merged in groups of this many, which leaves a few more of them.
constexpr std::size_t most_merged_at_once = std::size_t{1} << 20;
/// Two bins that hold one frequency, each rounded in its own direction, and noise.
constexpr double slack_bins = 1.5;

/// Whether a train's pulses stand out one by one. They then make hits at any rate, each in the bin
/// where it happens to fall. A train raises its own bin's mean, which is undone here.
bool shows_singly(const Hit& pulse, const Smear& smear) {
  const double left_to_noise = 1 - (pulse.power + 1) / pulse.period_rows;
  return pulse.power > left_to_noise * (smear.spike_level - 1) / 2;
}

/// Over more bins than this, the signal has sunk into the noise.
double widest_smear(const Hit& hit, const Smear& smear) {
  if (hit.period_rows > 0 && shows_singly(hit, smear)) return HUGE_VAL;
  const double over = hit.period_rows > 0 ? hit.score : (hit.power - 1) / (smear.spike_level - 1);
  return std::max(22 * over, smear.bins_crossed(1.5 * smear.chirp_step));
}

/// At a wrong rate a bin holds a few of a train's pulses, which fold at any long period or near a
/// multiple of their own. A clearly faster beat is another signal, however weak.
bool periods_agree(const Hit& stronger, const Hit& weaker, const Smear& smear) {
  return may_be_one_burst(weaker, smear.hit_rows) ||
         3 * weaker.period_rows >= 2 * stronger.period_rows;
}

/// Whether `weaker` is what the signal of `stronger`, in the same row, looks like at another rate.
bool same_signal(const Hit& stronger, const Hit& weaker, const Smear& smear) {
  const double width = smear.bins_crossed(stronger.chirp - weaker.chirp);
  if (width == 0 || width > widest_smear(stronger, smear)) return false;
  if (!periods_agree(stronger, weaker, smear)) return false;
  const double apart = std::remainder(smear.middle_bin(stronger) - smear.middle_bin(weaker),
                                      static_cast<double>(smear.length));
  return std::abs(apart) <= width / 2 + slack_bins;
}

}  // namespace

Smear::Smear(const Options& lane, Detector detector, std::size_t rows, double step)
    : centred(detector == Detector::local),
      length(lane.length),
      bin_width(lane.sample_rate / static_cast<double>(length)),
      row_seconds(static_cast<double>((length - lane.overlap) * lane.integrate) / lane.sample_rate),
      hit_seconds(
          static_cast<double>(rows * lane.integrate * (length - lane.overlap) + lane.overlap) /
          lane.sample_rate),
      hit_rows(rows),
      chirp_step(step),
      spike_level(default_threshold(lane.integrate)) {}

double Smear::bins_crossed(double chirp_error) const {
  return chirp_error == 0 ? 0 : std::abs(chirp_error) * hit_seconds / bin_width;
}

double Smear::middle_bin(const Hit& hit) const {
  if (centred || hit.chirp == 0) return hit.bin;
  const double seconds = static_cast<double>(hit.row) * row_seconds + hit_seconds / 2;
  const auto bins = static_cast<double>(length);
  const double bin = hit.bin + hit.chirp * seconds / bin_width;
  return bin - bins * std::floor(bin / bins);
}

void HitMerger::add(const Hit& hit, double level) {
  if (!row_.empty() && (row_.back().row != hit.row || row_.size() == most_merged_at_once))
    merge_row();
  (smear_ ? row_ : ready_).push_back(hit);
  if (smear_) levels_.push_back(level);
}

void HitMerger::deliver(bool row_is_whole) {
  if (row_is_whole && !row_.empty()) merge_row();
  if (!ready_.empty()) receiver_(ready_);
  ready_.clear();
}

void HitMerger::merge_row() {
  const Smear& smear = *smear_;
  const auto length = static_cast<double>(smear.length);
  std::vector<std::pair<double, std::size_t>> by_frequency(row_.size());
  for (std::size_t i = 0; i < row_.size(); ++i) by_frequency[i] = {smear.middle_bin(row_[i]), i};
  std::ranges::sort(by_frequency);
  std::vector<std::size_t> by_strength(row_.size());
  std::iota(by_strength.begin(), by_strength.end(), 0);
  std::ranges::stable_sort(by_strength, std::greater(),
                           [&](std::size_t i) { return row_[i].strength() * levels_[i]; });

  // Each hit that is still open, the strongest first, takes in the open ones that it explains.
  std::vector<bool> open(row_.size(), true);
  std::size_t still_open = row_.size();
  const double whole_range = smear.bins_crossed(row_.back().chirp - row_.front().chirp);
  for (const std::size_t i : by_strength) {
    if (!open[i]) continue;
    open[i] = false;
    Hit& hit = row_[i];
    const double reach = std::min(widest_smear(hit, smear), whole_range) / 2 + slack_bins;
    for (const double turn : {-length, 0.0, length}) {
      const double middle = smear.middle_bin(hit) + turn;
      auto other = std::ranges::lower_bound(by_frequency, std::pair(middle - reach, std::size_t{}));
      for (; other != by_frequency.end() && other->first <= middle + reach; ++other) {
        if (!open[other->second] || !same_signal(hit, row_[other->second], smear)) continue;
        open[other->second] = false;
        row_[other->second].merged = 0;
        ++hit.merged;
      }
    }
    // In a flood most hits go to the first few, and the rest must not walk past them again.
    still_open -= hit.merged;
    if (2 * still_open < by_frequency.size())
      std::erase_if(by_frequency, [&](const auto& entry) { return !open[entry.second]; });
  }
  std::ranges::copy_if(row_, std::back_inserter(ready_),
                       [](const Hit& hit) { return hit.merged > 0; });
  row_.clear();
  levels_.clear();
}

}  // namespace gpudyno::spectrum
