#include "spectrum/views/page.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/format.hpp"
#include "embedded/waterfall_js.hpp"
#include "result/codec.hpp"
#include "spectrum/views/summary.hpp"

#include "view/page.hpp"

namespace gpudyno::spectrum {
namespace {

bool drawable(float power) { return power > 0 && std::isfinite(power); }

double in_decibels(float power) { return 10 * std::log10(power); }

double hundredths(double value) { return std::round(100 * value) / 100; }

/// A character a cell: a space where there is no power, else '#' to '~' from `low` to `high` dB.
Json waterfall_json(const std::vector<float>& cells) {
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
  }
  return {{"low", hundredths(low)}, {"high", hundredths(high)}, {"cells", text}};
}

/// Counted from the lowest frequency, of what lies so many bins from bin 0 in the recording. The
/// waterfall is de-chirped at one rate, about the first sample.
double place_on_waterfall(const Analysis& outcome, const Axes& axes, double bin, double seconds) {
  if (axes.band) return bin;
  const auto length = static_cast<double>(axes.length);
  double place = bin + static_cast<double>(axes.negative_bins) -
                 outcome.sweep.chirp * seconds / axes.bin_width();
  place -= length * std::floor((place + 0.5) / length);
  return place < static_cast<double>(axes.bins)
             ? place
             : length - place;  // Real samples have a mirror image.
}

Json hits_json(const Analysis& outcome, const LaneResult& search) {
  const Axes& axes = search.axes;
  Json hits = Json::array();
  for (const Hit& hit : search.strongest) {
    const double seconds = (static_cast<double>(hit.row) + 0.5) * axes.row_seconds();
    const double drifted =
        outcome.sweep.detector == Detector::seti ? hit.chirp * seconds / axes.bin_width() : 0;
    const double bin = axes.band ? (axes.frequency(0, hit.bin) - axes.center(0)) / axes.bin_width()
                                 : hit.bin + drifted;
    hits.push_back({{"row", hit.row},
                    {"bin", hit.bin},
                    {"place", std::lround(place_on_waterfall(outcome, axes, bin, seconds))},
                    {"power", hundredths(hit.power)}});
  }
  return hits;
}

/// Each from its first row to its last, which is found by its time: samples may have been lost.
Json signals_json(const Analysis& outcome, const LaneResult& search) {
  const Axes& axes = search.axes;
  Json signals = Json::array();
  for (const Signal& signal : search.best_signals) {
    const double began = axes.time(signal.row);
    const std::uint64_t end = *std::ranges::partition_point(
        std::views::iota(signal.row, search.rows), [&](std::uint64_t row) {
          return axes.time(row) + axes.row_seconds() / 2 < began + signal.duration;
        });
    const auto point = [&](std::uint64_t row, double later) {
      const double hertz =
          signal.frequency + signal.drift * later - axes.center(std::max(row, signal.row + 1) - 1);
      const double seconds = static_cast<double>(row) * axes.row_seconds();
      return Json{{"row", row},
                  {"place", hundredths(place_on_waterfall(outcome, axes, hertz / axes.bin_width(),
                                                          seconds))}};
    };
    signals.push_back({{"snr", hundredths(signal.snr)},
                       {"ends", {point(signal.row, 0), point(end, signal.duration)}}});
  }
  return signals;
}

Json search_json(const Analysis& outcome, const LaneResult& search) {
  const Axes& axes = search.axes;
  const Picture& picture = search.picture;
  Json mean = Json::array();
  for (const float power : picture.mean)
    mean.push_back(drawable(power) ? Json(hundredths(in_decibels(power))) : Json());
  // Without a rate, the axes count bins and rows.
  const double width = axes.rate ? axes.bin_width() : 1;
  const double lowest = axes.center(0) - width * static_cast<double>(axes.negative_bins);
  const auto axis = [](double first, double step, std::uint64_t count, std::uint64_t group) {
    return Json{{"first", first}, {"step", step}, {"count", count}, {"group", group}};
  };
  Json data = waterfall_json(picture.waterfall);
  data["timed"] = axes.rate.has_value();
  data["tuned"] = !axes.tunings.empty();
  data["unit"] = outcome.options.scale == Scale::density ? "dB/Hz" : "dB";
  data["over"] = describe_power(outcome);
  data["across"] = axis(lowest, width, axes.bins, picture.bins_per_column);
  data["down"] =
      axis(axes.time(0), axes.rate ? axes.row_seconds() : 1, search.rows, picture.rows_per_line);
  data["mean"] = std::move(mean);
  data["hits"] = hits_json(outcome, search);
  data["signals"] = signals_json(outcome, search);
  return data;
}

void add_search(Page& page, const Analysis& outcome, const LaneResult& search) {
  if (search.rows == 0 || search.picture.waterfall.empty()) return;
  const Picture& picture = search.picture;
  if (!search.axes.gaps.empty())
    page.paragraph("The waterfall leaves out the time of the lost samples.", Tone::faint);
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
  page.script(embedded::waterfall_js(), search_json(outcome, search));
}

}  // namespace

std::string render_page(const Analysis& outcome, const std::vector<std::string>& warnings) {
  Page page(outcome.name.substr(outcome.name.rfind('/') + 1));
  page.paragraph(describe_recording(outcome) + ".");
  page.paragraph(describe_search(outcome) + ".");
  for (const std::string& warning : warnings) page.callout("Warning", warning, "", Tone::warning);
  const std::vector<Row> lengths = length_rows(outcome);
  page.table(lengths, all_right(lengths));
  if (outcome.with_signals) {
    const std::vector<Row> signals = signal_rows(outcome, hits_on_page);
    page.heading("Signals");
    page.paragraph(describe_signals(outcome));
    page.table(signals, all_right(signals));
  }
  if (outcome.sweep.chirp != 0 || outcome.sweep.chirp_range > 0) add_drifts(page, outcome);
  if (outcome.sweep.pulses) add_pulses(page, outcome);
  if (outcome.search_seconds || outcome.with_signals) page.heading("Spectra");

  const bool several = outcome.searches.size() > 1;
  for (const LaneResult& search : outcome.searches) {
    if (several) {
      page.begin_fold(formatted("Length {}", search.axes.length),
                      &search == outcome.searches.data());
    }
    add_search(page, outcome, search);
    if (several) page.end_fold();
  }

  if (!outcome.searched) return page.html();
  const std::vector<Row> strongest = strongest_rows(outcome, hits_on_page);
  page.heading("Strongest spikes");
  page.paragraph(strongest.empty() ? "No spike passes the threshold."
                                   : formatted("Power is {}.", describe_power(outcome)),
                 Tone::faint);
  page.table(strongest, all_right(strongest));
  return page.html();
}

}  // namespace gpudyno::spectrum
