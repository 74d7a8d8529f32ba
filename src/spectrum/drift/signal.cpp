#include "spectrum/drift/signal.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gpudyno::spectrum {
namespace {

double shared_seconds(const DriftSignal& a, const DriftSignal& b) {
  return std::min(a.end_s(), b.end_s()) - std::max(a.time_s, b.time_s);
}

/// Under 1 if the later takes over where the earlier leaves off, and the less the better.
double misfit(const DriftSignal& a, const DriftSignal& b, double bin_hz, double row_seconds) {
  const double shared = shared_seconds(a, b);
  const double shorter = std::min(a.duration_s, b.duration_s);
  if (shared > shorter / 2 || -shared > std::max(a.duration_s, b.duration_s)) return HUGE_VAL;
  const double junction = std::max(a.time_s, b.time_s) + shared / 2;
  const double blur = 2 * bin_hz + std::max(a.width_hz, b.width_hz);
  const double turn = std::abs(a.drift_hz_s - b.drift_hz_s);
  const double apart = std::abs(a.at(junction) - b.at(junction));
  // Any that goes straight on is better than one that bends.
  const double straight = apart / (blur * (1 + std::max(-shared, 0.0) / shorter));
  if (turn * shorter <= blur && straight < 1) return straight / 2;
  if (-shared > 2 * row_seconds) return HUGE_VAL;
  return 0.5 + apart / (blur + turn * row_seconds + std::min(turn * shorter / 8, 3 * blur)) / 2;
}

/// Calls `meet` with the places of each two, the lower first, that are near enough to be one
/// signal.
template <typename Meet>
void for_each_pair(const std::vector<DriftSignal>& pieces, double bin_hz, const Meet& meet) {
  // Their spans of frequency overlap, each taken as long again on both sides.
  const auto reach = [&](const DriftSignal& one) {
    return 1.5 * std::abs(one.drift_hz_s) * one.duration_s + 8 * bin_hz + 2 * one.width_hz;
  };
  std::vector<std::pair<double, std::size_t>> lows;
  lows.reserve(pieces.size());
  for (const DriftSignal& one : pieces)
    lows.emplace_back(one.at(one.middle_s()) - reach(one), lows.size());
  std::ranges::sort(lows);
  for (auto low = lows.begin(); low != lows.end(); ++low) {
    const double high = low->first + 2 * reach(pieces[low->second]);
    for (auto other = low + 1; other != lows.end() && other->first <= high; ++other)
      meet(std::min(low->second, other->second), std::max(low->second, other->second));
  }
}

/// The strongest one's line, from the first piece to the last.
DriftSignal joined_line(const DriftSignal& strongest, const DriftSignal& first,
                        const DriftSignal& last, double snr) {
  DriftSignal whole = strongest;
  whole.frequency_hz = strongest.at(first.time_s);
  whole.time_s = first.time_s;
  whole.duration_s = last.end_s() - first.time_s;
  whole.snr = snr;
  return whole;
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
  std::vector<bool> repeated(pieces.size());
  for_each_pair(pieces, bin_hz, [&](std::size_t strong, std::size_t weak) {
    if (coincide(pieces[strong], pieces[weak], bin_hz) &&
        2 * shared_seconds(pieces[strong], pieces[weak]) > pieces[weak].duration_s)
      repeated[weak] = true;
  });

  // Each piece has at most one before it and one after it, so signals that cross stay two.
  std::vector<std::tuple<double, std::size_t, std::size_t>> links;
  for_each_pair(pieces, bin_hz, [&](std::size_t a, std::size_t b) {
    if (pieces[a].middle_s() > pieces[b].middle_s()) std::swap(a, b);
    const double cost = misfit(pieces[a], pieces[b], bin_hz, row_seconds);
    // A leap over a pause comes last, or it would skip a piece.
    const double pause = -shared_seconds(pieces[a], pieces[b]) / row_seconds;
    if (cost < 1 && !repeated[a] && !repeated[b])
      links.emplace_back(cost + (pause > 2 ? pause : 0), a, b);
  });
  std::ranges::sort(links);
  const std::size_t none = pieces.size();
  std::vector<std::size_t> next(pieces.size(), none);
  std::vector<bool> follows(pieces.size());
  for (const auto& [cost, earlier, later] : links) {
    if (next[earlier] != none || follows[later]) continue;
    next[earlier] = later;
    follows[later] = true;
  }

  std::vector<DriftSignal> signals;
  for (std::size_t first = 0; first < pieces.size(); ++first) {
    if (repeated[first] || follows[first]) continue;
    std::size_t strongest = first;
    std::size_t last = first;
    double snr = pieces[first].snr;
    while (next[last] != none) {
      last = next[last];
      strongest = std::min(strongest, last);
      snr = std::hypot(snr, pieces[last].snr);
    }
    signals.push_back(joined_line(pieces[strongest], pieces[first], pieces[last], snr));
  }
  std::ranges::stable_sort(signals, std::greater(), &DriftSignal::snr);
  return signals;
}

}  // namespace gpudyno::spectrum
