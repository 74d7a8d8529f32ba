#include "spectrum/drift/signal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpudyno::spectrum {
namespace {

double shared_seconds(const DriftSignal& a, const DriftSignal& b) {
  return std::min(a.end_s(), b.end_s()) - std::max(a.time_s, b.time_s);
}

/// Whether one takes over where the other leaves off.
bool continues(const DriftSignal& a, const DriftSignal& b, double bin_hz, double row_seconds) {
  const double shared = shared_seconds(a, b);
  const double shorter = std::min(a.duration_s, b.duration_s);
  if (shared > shorter / 2 || -shared > std::max(a.duration_s, b.duration_s)) return false;
  const double junction = std::max(a.time_s, b.time_s) + shared / 2;
  const double width = std::max(a.width_hz, b.width_hz);
  const double turn = std::abs(a.drift_hz_s - b.drift_hz_s);
  const bool straight = turn <= (3 * bin_hz + width) / shorter;
  if (!straight && -shared > 2 * row_seconds) return false;
  const double doubt = (3 * bin_hz + width) * (1 + std::max(-shared, 0.0) / shorter);
  return std::abs(a.at(junction) - b.at(junction)) <= doubt + turn * (row_seconds + shorter / 8);
}

/// Pieces of one signal lead to the strongest of them.
std::size_t leader_of(std::vector<std::size_t>& leaders, std::size_t piece) {
  while (leaders[piece] != piece) piece = leaders[piece] = leaders[leaders[piece]];
  return piece;
}

}  // namespace

bool coincide(const DriftSignal& a, const DriftSignal& b, double bin_hz) {
  const double start = std::max(a.time_s, b.time_s);
  const double shared = shared_seconds(a, b);
  const double doubt = 1.5 * bin_hz + std::max(a.width_hz, b.width_hz) * 0.75;
  return shared > 0 && std::abs(a.at(start) - b.at(start)) <= doubt &&
         std::abs(a.at(start + shared) - b.at(start + shared)) <= doubt;
}

std::vector<DriftSignal> join_pieces(std::vector<DriftSignal> pieces, double bin_hz,
                                     double row_seconds) {
  std::ranges::stable_sort(pieces, std::greater(), &DriftSignal::snr);
  std::vector<std::size_t> leaders(pieces.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<bool> repeated(pieces.size());

  // Two that meet have overlapping spans of frequency, each taken as long again on both sides.
  std::vector<std::pair<double, std::size_t>> lows;
  const auto reach = [&](const DriftSignal& one) {
    return 1.5 * std::abs(one.drift_hz_s) * one.duration_s + 8 * bin_hz + 2 * one.width_hz;
  };
  for (const DriftSignal& one : pieces)
    lows.emplace_back(one.at(one.middle_s()) - reach(one), lows.size());
  std::ranges::sort(lows);
  for (auto low = lows.begin(); low != lows.end(); ++low) {
    const double high = low->first + 2 * reach(pieces[low->second]);
    for (auto other = low + 1; other != lows.end() && other->first <= high; ++other) {
      const auto [strong, weak] = std::minmax({low->second, other->second});
      const bool same = coincide(pieces[strong], pieces[weak], bin_hz);
      if (!same && !continues(pieces[strong], pieces[weak], bin_hz, row_seconds)) continue;
      if (same && 2 * shared_seconds(pieces[strong], pieces[weak]) > pieces[weak].duration_s)
        repeated[weak] = true;
      const auto [first, second] =
          std::minmax({leader_of(leaders, strong), leader_of(leaders, weak)});
      leaders[second] = first;
    }
  }

  for (std::size_t i = 0; i < pieces.size(); ++i) {
    DriftSignal& whole = pieces[leader_of(leaders, i)];
    if (leaders[i] == i || repeated[i]) continue;
    const double start = std::min(whole.time_s, pieces[i].time_s);
    whole.duration_s = std::max(whole.end_s(), pieces[i].end_s()) - start;
    whole.frequency_hz = whole.at(start);
    whole.time_s = start;
    whole.snr = std::hypot(whole.snr, pieces[i].snr);
  }
  std::vector<DriftSignal> signals;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (leaders[i] == i) signals.push_back(pieces[i]);
  }
  std::ranges::stable_sort(signals, std::greater(), &DriftSignal::snr);
  return signals;
}

}  // namespace gpudyno::spectrum
