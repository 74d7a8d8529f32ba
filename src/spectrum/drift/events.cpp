#include "spectrum/drift/events.hpp"

#include <algorithm>
#include <array>

namespace gpudyno::spectrum {
namespace {

/// Interference is often only weaker away from the target.
constexpr double second_look_snr = 5;
constexpr int probed_rows = 8;

/// How many of some rows have a power on the line, which is in the scan's own time.
int rows_with_data(Scan& scan, const Sheet& sheet, const DriftSignal& line) {
  int count = 0;
  for (int i = 0; i < probed_rows; ++i) {
    const int row = i * sheet.shape.rows / probed_rows;
    const double seconds = sheet.start_seconds + (row + 0.5) * scan.facts.header.row_seconds;
    const double column = std::round((line.at(seconds) - sheet.first_hz) / scan.facts.step_hz());
    if (column < 1 || column + 1 >= sheet.columns) continue;
    // Three, as one may be DC.
    std::array<float, 3> powers{};
    scan.read(row, static_cast<int>(column) - 1, {powers.data(), powers.size(), 1, powers.size()});
    count += std::ranges::any_of(powers, [](float power) { return std::isfinite(power); }) ? 1 : 0;
  }
  return count;
}

}  // namespace

std::optional<EventFinds> find_events(DriftSearch& search, const EventSearch& job) {
  const Cadence& cadence = job.cadence;
  std::vector<DriftEvent> chains = cadence.chains(job.listed);
  for (std::size_t scan = 0; scan < job.scans.size(); ++scan) {
    if (cadence.on_target(scan)) continue;
    const std::vector<bool> seen = cadence.seen(chains, scan, job.everything, {});
    std::erase_if(chains, [&](const DriftEvent& chain) { return seen[&chain - chains.data()]; });
  }

  std::vector<bool> traced(chains.size());
  std::vector<bool> covered(chains.size());
  for (std::size_t place = 0; place < job.scans.size() && !chains.empty(); ++place) {
    if (cadence.on_target(place)) continue;
    Scan& scan = *job.scans[place];
    std::vector<DriftSignal> lines;
    lines.reserve(chains.size());
    for (const DriftEvent& chain : chains)
      lines.push_back(cadence.expected(chain, place).since(scan.facts.start_seconds));
    const auto probe = [&](const Sheet& sheet) {
      for (std::size_t i = 0; i < lines.size(); ++i)
        covered[i] = covered[i] || 2 * rows_with_data(scan, sheet, lines[i]) >= probed_rows;
    };
    ScanFinds finds = search.run(
        scan, {std::min(second_look_snr, job.snr), lines, probe, job.progress_of(place)});
    if (!finds.whole) return std::nullopt;
    finds.move_to(place, scan.facts);
    std::erase_if(finds.bursts, [&](const DriftSignal& burst) { return burst.snr < job.snr; });
    const std::vector<bool> seen = cadence.seen(chains, place, finds.signals, finds.bursts);
    for (std::size_t i = 0; i < chains.size(); ++i) traced[i] = traced[i] || seen[i];
  }

  EventFinds found;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    if (traced[i]) {
      ++found.traced;
    } else if (covered[i]) {
      found.events.push_back(chains[i]);
    } else {
      ++found.unchecked;
    }
  }
  std::ranges::stable_sort(found.events, std::greater(),
                           [](const DriftEvent& event) { return line_of(event).snr; });
  return found;
}

}  // namespace gpudyno::spectrum
