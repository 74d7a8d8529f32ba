#include "spectrum/drift/cadence.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {
namespace {

/// The most by which the Earth's turning changes a drift in a second, as a share of the frequency.
constexpr double earths_jerk = 8.3e-15;
/// A transmitter's own motion may change its drift by this share of it in a second.
constexpr double own_jerk = 2e-4;

}  // namespace

/// One scan's signals, by their frequency in its middle.
class Cadence::Lookup {
 public:
  Lookup(const Cadence& cadence, std::size_t scan, std::span<const DriftSignal> signals)
      : cadence_(cadence),
        scan_(scan),
        middle_s_(cadence.scans_[scan].start_seconds + cadence.scans_[scan].seconds / 2) {
    for (const DriftSignal& one : signals) {
      if (one.scan == scan) signals_.emplace(one.at(middle_s_), one);
    }
  }

  /// The one that continues the event best, if any does. With `take`, no other event gets it.
  std::optional<DriftSignal> find(const DriftEvent& event, bool take) {
    const DriftSignal line = cadence_.expected(event, scan_);
    const DriftSignal& nearest = *std::ranges::min_element(
        event, {}, [&](const DriftSignal& one) { return std::abs(one.middle_s() - middle_s_); });
    auto best = signals_.end();
    double least = 1;
    const auto end = signals_.upper_bound(line.at(middle_s_) + 2 * line.width_hz);
    for (auto one = signals_.lower_bound(line.at(middle_s_) - 2 * line.width_hz); one != end;
         ++one) {
      const double mismatch = cadence_.mismatch(nearest, one->second);
      if (mismatch < least) least = mismatch, best = one;
    }
    if (best == signals_.end()) return std::nullopt;
    const DriftSignal found = best->second;
    if (take) signals_.erase(best);
    return found;
  }

 private:
  const Cadence& cadence_;
  std::size_t scan_;
  double middle_s_;
  std::multimap<double, DriftSignal> signals_;
};

Cadence::Cadence(std::string labels, std::vector<ScanFacts> scans, const Warn& warn)
    : labels_(std::move(labels)), scans_(std::move(scans)) {
  require_option(labels_.size() == scans_.size(),
                 formatted("--cadence {} has {}, for {}", labels_,
                           count_of(labels_.size(), "letter"), count_of(scans_.size(), "scan")));
  const auto on = static_cast<std::size_t>(std::ranges::count(labels_, 'A'));
  require_option(on > 0 && on < labels_.size(),
                 "--cadence needs A for the target's scans, and other letters for the rest");
  const ScanFacts& high = *std::ranges::max_element(scans_, {}, &ScanFacts::lowest_hz);
  const ScanFacts& low = *std::ranges::min_element(scans_, {}, &ScanFacts::highest_hz);
  lowest_hz_ = high.lowest_hz();
  highest_hz_ = low.highest_hz();
  require_option(
      lowest_hz_ < highest_hz_,
      formatted("the scans of a cadence must share frequencies, but '{}' ends at {:.6f} MHz "
                "and '{}' starts at {:.6f} MHz",
                low.name, highest_hz_ / 1e6, high.name, lowest_hz_ / 1e6));
  if (std::ranges::any_of(scans_, [&](const ScanFacts& scan) {
        return scan.highest_hz() - scan.lowest_hz() > 1.01 * (highest_hz_ - lowest_hz_);
      })) {
    warn(formatted("the scans share only {:.6f} to {:.6f} MHz, so events are looked for only there",
                   lowest_hz_ / 1e6, highest_hz_ / 1e6));
  }
  check_names(warn);
}

void Cadence::check_names(const Warn& warn) const {
  const ScanFacts& target = scans_[labels_.find('A')];
  std::set<std::string> sources;
  for (const ScanFacts& scan : scans_) sources.insert(scan.header.observation.source);
  for (std::size_t i = 0; i < scans_.size(); ++i) {
    const std::string& source = scans_[i].header.observation.source;
    if (sources.size() > 1 && on_target(i) != (source == target.header.observation.source)) {
      warn(formatted(
          "'{}' has the letter {}, but its source is '{}' and the first A scan's is '{}'; "
          "are the files in the cadence's order?",
          scans_[i].name, labels_[i], source, target.header.observation.source));
      return;
    }
  }
}

double Cadence::drift_doubt(const DriftSignal& signal) const {
  return (1.5 * std::abs(scans_[signal.scan].step_hz()) + signal.width_hz) / signal.duration_s;
}

double Cadence::mismatch(const DriftSignal& a, const DriftSignal& b) const {
  const double apart = b.middle_s() - a.middle_s();
  const double doubt = std::hypot(drift_doubt(a), drift_doubt(b));
  const double bend = (earths_jerk * std::abs(a.frequency_hz) + own_jerk * std::abs(a.drift_hz_s)) *
                      std::abs(apart);
  // The mean of the two drifts leads from one to the other even along a bend.
  const double halfway = a.middle_s() + apart / 2;
  const double aside = 3 * std::abs(scans_[a.scan].step_hz()) + std::max(a.width_hz, b.width_hz) +
                       std::abs(apart) * (doubt / 2 + bend / 8);
  return std::max(std::abs(a.drift_hz_s - b.drift_hz_s) / (doubt + bend),
                  std::abs(a.at(halfway) - b.at(halfway)) / aside);
}

DriftSignal Cadence::expected(const DriftEvent& event, std::size_t scan) const {
  const ScanFacts& facts = scans_[scan];
  const auto apart = [&](const DriftSignal& one) {
    return std::abs(one.middle_s() - facts.start_seconds - facts.seconds / 2);
  };
  const DriftSignal& nearest = *std::ranges::min_element(event, {}, apart);
  const double far = apart(nearest) + facts.seconds / 2;
  const double bend =
      (earths_jerk * std::abs(nearest.frequency_hz) + own_jerk * std::abs(nearest.drift_hz_s)) *
      far;
  return {.frequency_hz = nearest.at(facts.start_seconds),
          .time_s = facts.start_seconds,
          .drift_hz_s = nearest.drift_hz_s,
          .duration_s = facts.seconds,
          .width_hz = 3 * std::abs(facts.step_hz()) + nearest.width_hz +
                      far * (drift_doubt(nearest) + bend / 2),
          .scan = scan};
}

std::vector<DriftEvent> Cadence::chains(std::span<const DriftSignal> signals) const {
  const std::size_t first = labels_.find('A');
  std::vector<DriftEvent> events;
  for (const DriftSignal& one : signals) {
    if (one.scan == first) events.push_back({one});
  }
  for (std::size_t scan = first + 1; scan < scans_.size(); ++scan) {
    if (!on_target(scan)) continue;
    Lookup lookup(*this, scan, signals);
    for (DriftEvent& event : events) {
      const std::optional<DriftSignal> next = lookup.find(event, true);
      next ? event.push_back(*next) : event.clear();
    }
    std::erase_if(events, [](const DriftEvent& event) { return event.empty(); });
  }
  // Where another scan did not look, it cannot tell that a signal had gone.
  std::erase_if(events, [&](const DriftEvent& event) {
    return std::ranges::any_of(event, [&](const DriftSignal& one) {
      return one.at(one.middle_s()) < lowest_hz_ || one.at(one.middle_s()) > highest_hz_;
    });
  });
  return events;
}

void Cadence::drop_seen(std::vector<DriftEvent>& events, std::size_t scan,
                        std::span<const DriftSignal> signals) const {
  Lookup lookup(*this, scan, signals);
  std::erase_if(events,
                [&](const DriftEvent& event) { return lookup.find(event, false).has_value(); });
}

DriftSignal line_of(const DriftEvent& event) {
  DriftSignal line = std::ranges::min(event, {}, &DriftSignal::time_s);
  line.duration_s = std::ranges::max(event, {}, &DriftSignal::time_s).end_s() - line.time_s;
  line.snr = 0;
  for (const DriftSignal& one : event) line.snr += one.snr / static_cast<double>(event.size());
  return line;
}

}  // namespace gpudyno::spectrum
