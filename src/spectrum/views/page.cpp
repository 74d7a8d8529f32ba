#include "spectrum/views/page.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "embedded/waterfall_js.hpp"
#include "result/codec.hpp"
#include "spectrum/views/summary.hpp"
#include "spectrum/views/sweep_sections.hpp"
#include "view/page.hpp"

namespace gpudyno::spectrum {
namespace {

bool drawable(float power) { return power > 0 && std::isfinite(power); }

double in_decibels(float power) { return 10 * std::log10(power); }

/// A character a cell: a space where there is no power, else '#' to '~' from `low` to `high` dB.
std::string waterfall_json(const std::vector<float>& cells) {
  std::vector<float> sorted = cells;
  std::erase_if(sorted, [](float power) { return !drawable(power); });
  if (sorted.empty()) sorted = {1};
  // Most cells are noise, which should be dark and leave the colours to the signals.
  const auto faint = sorted.begin() + std::ssize(sorted) / 3;
  std::ranges::nth_element(sorted, faint);
  const double low = in_decibels(*faint);
  const double high = std::max(in_decibels(std::ranges::max(sorted)), low + 1);

  std::string text;
  for (const float power : cells) {
    const double share = std::clamp((in_decibels(power) - low) / (high - low), 0.0, 1.0);
    text += power > 0 ? static_cast<char>('#' + std::lround(share * ('~' - '#'))) : ' ';
    if (text.back() == '\\') text += '\\';
  }
  return formatted(R"("low":{:.2f},"high":{:.2f},"cells":"{}")", low, high, text);
}

/// Counted from the lowest frequency. The waterfall is that of one rate, on which a hit of another
/// has drifted by the middle of its row.
std::size_t place_on_waterfall(const Analysis& outcome, const Axes& axes, const Hit& hit) {
  const double seconds = (static_cast<double>(hit.row) + 0.5) * axes.row_seconds();
  const double drifted = std::round((hit.chirp - outcome.sweep.chirp) * seconds / axes.bin_width());
  const auto length = static_cast<double>(axes.length);
  const auto place =
      static_cast<std::size_t>(
          length +
          std::remainder(static_cast<double>(hit.bin + axes.negative_bins) + drifted, length)) %
      axes.length;
  return place < axes.bins ? place : axes.length - place;  // Real samples have a mirror image.
}

std::string search_json(const Analysis& outcome, const LaneResult& search) {
  const Axes& axes = search.axes;
  const Picture& picture = search.picture;
  std::vector<std::string> mean;
  mean.reserve(picture.mean.size());
  for (const float power : picture.mean) {
    mean.push_back(drawable(power) ? formatted("{:.2f}", in_decibels(power)) : "null");
  }
  std::vector<std::string> hits;
  hits.reserve(search.strongest.size());
  for (const Hit& hit : search.strongest) {
    hits.push_back(formatted(R"({{"row":{},"bin":{},"place":{},"power":{:.5g}}})", hit.row, hit.bin,
                             place_on_waterfall(outcome, axes, hit), hit.power));
  }
  // Without a rate, the axes count bins and rows.
  const double width = axes.rate ? axes.bin_width() : 1;
  const double lowest = axes.center(0) - width * static_cast<double>(axes.negative_bins);
  const double step = axes.rate ? axes.time(1) - axes.time(0) : 1;
  return formatted(
      R"({{"timed":{},"tuned":{},"unit":"{}",)"
      R"("across":{{"first":{},"step":{},"count":{},"group":{}}},)"
      R"("down":{{"first":{},"step":{},"count":{},"group":{}}},{},"mean":[{}],"hits":[{}]}})",
      axes.rate.has_value(), !axes.tunings.empty(),
      outcome.options.scale == Scale::density ? "dB/Hz" : "dB", lowest, width, axes.bins,
      picture.bins_per_column, axes.time(0), step, search.rows, picture.rows_per_line,
      waterfall_json(picture.waterfall), joined(mean, ","), joined(hits, ","));
}

void add_search(Page& page, const Analysis& outcome, const LaneResult& search) {
  const Picture& picture = search.picture;
  if (picture.bins_per_column > 1 || picture.rows_per_line > 1) {
    page.paragraph(
        formatted("Each cell of the waterfall is the largest of {} × {} powers (rows × bins).",
                  picture.rows_per_line, picture.bins_per_column),
        Tone::faint);
  }
  if (search.spikes > search.strongest.size()) {
    page.paragraph(formatted("Only the strongest {} spikes are drawn; --spikes saves them all.",
                             search.strongest.size()),
                   Tone::faint);
  }
  page.script(embedded::waterfall_js(), Json::parse(search_json(outcome, search)));
}

}  // namespace

std::string render_page(const Analysis& outcome, const std::vector<std::string>& warnings) {
  Page page(outcome.name.substr(outcome.name.rfind('/') + 1));
  page.paragraph(describe_recording(outcome) + ".");
  page.paragraph(describe_search(outcome) + ".");
  for (const std::string& warning : warnings) page.callout("Warning", warning, "", Tone::warning);
  const std::vector<Row> lengths = length_rows(outcome);
  page.table(lengths, all_right(lengths));
  if (outcome.sweep.chirp != 0 || outcome.sweep.chirp_range > 0) add_drifts(page, outcome);
  if (outcome.sweep.pulses) add_pulses(page, outcome);
  if (outcome.search_seconds) page.heading("Spectra");

  const bool several = outcome.searches.size() > 1;
  for (const LaneResult& search : outcome.searches) {
    if (several) {
      page.begin_fold(formatted("Length {}", search.axes.length),
                      &search == outcome.searches.data());
    }
    add_search(page, outcome, search);
    if (several) page.end_fold();
  }

  const std::vector<Row> strongest = strongest_rows(outcome, hits_on_page);
  page.heading("Strongest spikes");
  page.paragraph(
      strongest.empty() ? "No spike passes the threshold." : "Power is over the row's mean.",
      Tone::faint);
  page.table(strongest, all_right(strongest));
  return page.html();
}

}  // namespace gpudyno::spectrum
