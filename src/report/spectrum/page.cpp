#include "report/spectrum/page.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/format.hpp"
#include "embedded/waterfall_js.hpp"
#include "report/html/page.hpp"
#include "report/spectrum/summary.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t hits_on_page = 20;
constexpr std::size_t profiles_on_page = 6;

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
std::size_t place_on_waterfall(const Outcome& outcome, const Axes& axes, const Hit& hit) {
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

std::string search_json(const Outcome& outcome, const Search& search) {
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

void add_search(Page& page, const Outcome& outcome, const Search& search) {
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
  page.script(embedded::waterfall_js(), search_json(outcome, search));
}

Point hit_point(const Axes& axes, const Hit& hit, double y) {
  const std::string what = hit.period_rows > 0 ? formatted("Score {:.4g}, every {} rows from",
                                                           hit.score, hit.period_rows)
                                               : formatted("Power {:.5g} in", hit.power);
  const double x = axes.rate ? axes.frequency(hit.row, hit.bin) - axes.center(0) : hit.bin;
  return {x, y, formatted("{} row {}, bin {}", what, hit.row, hit.bin)};
}

Axis frequency_axis(const Outcome& outcome) {
  if (!outcome.info.rate) return {"Bin"};
  if (outcome.info.tunings.empty()) return {"Offset", "Hz"};
  return {formatted("Frequency less {:.12g} MHz", outcome.searches.front().axes.center(0) / 1e6),
          "Hz"};
}

/// A series for each length that has such hits.
void add_dots(Plot& plot, const Outcome& outcome, std::vector<Hit> Search::* list,
              std::string_view kind, double (*height)(const Axes&, const Hit&)) {
  for (const Search& search : outcome.searches) {
    Series series{formatted("{}, length {}", kind, search.axes.length), {}, Series::Look::dots};
    for (const Hit& hit : search.*list)
      series.points.push_back(hit_point(search.axes, hit, height(search.axes, hit)));
    if (!series.points.empty()) plot.series.push_back(series);
  }
}

void add_drifts(Page& page, const Outcome& outcome) {
  const auto chirp = [](const Axes&, const Hit& hit) { return hit.chirp; };
  Plot plot{"Hits by frequency and drift", frequency_axis(outcome), {"Drift", "Hz/s"}};
  add_dots(plot, outcome, &Search::strongest, "Spikes", chirp);
  add_dots(plot, outcome, &Search::best_pulses, "Pulses", chirp);
  if (plot.series.empty()) return;
  page.heading("Drift");
  page.paragraph("A hit's frequency is the one that its signal had at the first sample.",
                 Tone::faint);
  page.plot(plot);
}

Plot profile_plot(const Axes& axes, const Profile& profile) {
  const Hit& pulse = profile.pulse;
  const double step = axes.rate ? axes.row_seconds() : 1;
  Series series;
  for (std::size_t i = 0; i < profile.values.size(); ++i)
    series.points.push_back({static_cast<double>(i) * step, profile.values[i], "Folded power"});
  return {formatted("Length {}, bin {}, every {:.6g} {}: score {:.3f}", axes.length, pulse.bin,
                    pulse.period_rows * step, axes.rate ? "s" : "rows", pulse.score),
          {axes.rate ? "Time in the period" : "Row in the period", axes.rate ? "s" : ""},
          {"Power over the bin's mean", "", Axis::Scale::linear, true},
          {series}};
}

void add_pulses(Page& page, const Outcome& outcome) {
  const std::vector<Row> best = pulse_rows(outcome, hits_on_page);
  page.heading("Best pulses");
  page.paragraph(best.empty() ? "No pulse passes the threshold."
                              : "Score is power over its threshold. The plot of periods shows up "
                                "to 2000 pulses of each length; --pulses saves them all.",
                 Tone::faint);
  page.table(best, all_right(best));
  Plot periods{"Pulses by frequency and period", frequency_axis(outcome),
               outcome.info.rate ? Axis{"Period", "s"} : Axis{"Period, rows"}};
  add_dots(periods, outcome, &Search::best_pulses, "Pulses", [](const Axes& axes, const Hit& hit) {
    return hit.period_rows * (axes.rate ? axes.row_seconds() : 1);
  });
  page.plot(periods);

  std::multimap<float, Plot, std::greater<>> profiles;
  for (const Search& search : outcome.searches) {
    for (const Profile& profile : search.profiles)
      profiles.emplace(profile.pulse.score, profile_plot(search.axes, profile));
  }
  std::size_t shown = 0;
  for (const auto& [score, plot] : profiles) {
    if (shown++ < profiles_on_page) page.plot(plot);
  }
}

}  // namespace

std::string render_page(const Outcome& outcome, const std::vector<std::string>& warnings) {
  Page page(outcome.name.substr(outcome.name.rfind('/') + 1));
  page.paragraph(describe_recording(outcome) + ".");
  page.paragraph(describe_search(outcome) + ".");
  for (const std::string& warning : warnings) page.callout("Warning", warning, "", Tone::warning);
  const std::vector<Row> lengths = length_rows(outcome);
  page.table(lengths, all_right(lengths));
  if (outcome.sweep.chirp != 0 || outcome.sweep.chirp_range > 0) add_drifts(page, outcome);

  const bool several = outcome.searches.size() > 1;
  for (const Search& search : outcome.searches) {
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
  if (outcome.sweep.pulses) add_pulses(page, outcome);
  return page.html();
}

}  // namespace gpudyno::spectrum
