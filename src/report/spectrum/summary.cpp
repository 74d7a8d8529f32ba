#include "report/spectrum/summary.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t spikes_shown = 10;

std::string with_commas(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string exact_hertz(double hz) {
  const double size = std::abs(hz);
  if (size >= 1e6) return formatted("{:.12g} MHz", hz / 1e6);
  return size >= 1e3 ? formatted("{:.9g} kHz", hz / 1e3) : formatted("{:.9g} Hz", hz);
}

/// With enough decimals to tell values `step` apart.
std::string resolved(double value, double step) {
  const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(step))) + 1, 0, 12);
  return formatted("{:.{}f}", value, decimals);
}

/// The last two columns need the rate.
std::vector<Row> fitted_to(const RecordingInfo& info, std::vector<Row> rows) {
  for (Row& row : rows) row.resize(row.size() - (info.rate ? 0 : 2));
  return rows;
}

Row heading_row(const std::vector<std::string>& names) {
  Row row;
  for (const std::string& name : names) row.push_back({name, Tone::faint});
  return row;
}

std::string describe_speed(const Outcome& outcome) {
  const auto bytes = static_cast<double>(outcome.bytes);
  std::string text = formatted(
      "{} in {} ({}) on {}, {}", format_bytes(outcome.bytes), format_seconds(outcome.seconds),
      format_bandwidth(bytes / outcome.seconds), outcome.device, outcome.device_name);
  if (outcome.device != "cpu") {
    text += formatted("; starting it took {}", format_seconds(outcome.device_start_seconds));
  }
  return text + ".";
}

}  // namespace

std::string describe_recording(const Outcome& outcome) {
  const RecordingInfo& info = outcome.info;
  const Axes& axes = outcome.searches.at(0).axes;
  std::string text = info.kind + ", " + info.encoding.name();
  if (info.channels > 1) text += formatted(", channel {} of {}", info.channel, info.channels);
  text += formatted(", {} samples", with_commas(outcome.samples));
  if (!info.rate) return text + "; --rate would add seconds and hertz";
  text += formatted(" at {} ({}", exact_hertz(*info.rate),
                    format_seconds(static_cast<double>(outcome.samples) / *info.rate));
  text += axes.first_sample > 0 ? formatted(", from {:.9g} s on)", axes.time(0)) : ")";
  return info.tunings.empty() ? text : text + ", tuned to " + exact_hertz(axes.center(0));
}

std::string describe_search(const Outcome& outcome) {
  const Options& options = outcome.options;
  const std::string_view window = window_names()[static_cast<std::size_t>(options.window)];
  std::string text = options.window == Window::none ? "No window" : formatted("Window {}", window);
  if (options.overlap > 0) text += formatted(", overlap {}", options.overlap);
  if (options.integrate > 1) text += formatted(", {} transforms a row", options.integrate);
  return text + formatted(", threshold {:.5g}", options.threshold.value_or(0));
}

std::vector<Row> length_rows(const Outcome& outcome) {
  std::vector<Row> rows{heading_row({"length", "rows", "spikes", "bin width", "row step"})};
  for (const Search& search : outcome.searches) {
    const Axes& axes = search.axes;
    rows.push_back({{std::to_string(axes.length)},
                    {with_commas(search.rows)},
                    {with_commas(search.spikes)},
                    {format_si(axes.bin_width(), "Hz")},
                    {format_seconds(axes.time(1) - axes.time(0))}});
  }
  return fitted_to(outcome.info, std::move(rows));
}

std::vector<Row> strongest_rows(const Outcome& outcome, std::size_t most) {
  std::vector<std::pair<Hit, const Axes*>> hits;
  for (const Search& search : outcome.searches) {
    for (const Hit& hit : search.strongest) hits.emplace_back(hit, &search.axes);
  }
  if (hits.empty()) return {};
  std::ranges::stable_sort(hits, std::greater(), [](const auto& hit) { return hit.first.power; });
  hits.resize(std::min(hits.size(), most));

  const double finest_bin = outcome.searches.back().axes.bin_width();
  const Axes& quickest = outcome.searches.front().axes;
  const char* frequency = outcome.info.tunings.empty() ? "offset, Hz" : "frequency, Hz";
  std::vector<Row> rows{heading_row({"power", "length", "row", "bin", frequency, "time, s"})};
  for (const auto& [hit, axes] : hits) {
    rows.push_back({{formatted("{:.3f}", hit.power), Tone::strong},
                    {std::to_string(axes->length)},
                    {std::to_string(hit.row)},
                    {std::to_string(hit.bin)},
                    {resolved(axes->frequency(hit.row, hit.bin), finest_bin)},
                    {resolved(axes->time(hit.row), quickest.time(1) - quickest.time(0))}});
  }
  return fitted_to(outcome.info, std::move(rows));
}

std::string render_summary(const Outcome& outcome, const Style& style) {
  const std::vector<Row> strongest = strongest_rows(outcome, spikes_shown);
  const std::string spikes = strongest.empty() ? "No spike passes the threshold.\n"
                                               : style.paint("Strongest spikes", Tone::strong) +
                                                     " (power is over the row's mean)\n" +
                                                     render_table(strongest, "rrrrrr", style);
  return formatted("{}\n{}{}\n{}\n{}\n{}", style.paint(outcome.name, Tone::strong),
                   style.wrap(describe_recording(outcome), 2),
                   style.wrap(describe_search(outcome), 2),
                   render_table(length_rows(outcome), "rrrrr", style), spikes,
                   style.wrap(describe_speed(outcome), 0, Tone::faint));
}

}  // namespace gpudyno::spectrum
