// The page's sections on drifts and pulses.

#include <algorithm>
#include <map>

#include "core/format.hpp"
#include "embedded/hits_js.hpp"
#include "result/codec.hpp"
#include "spectrum/views/page.hpp"
#include "spectrum/views/summary.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t profiles_on_page = 6;

/// Without a rate, in cycles a sample, so that lengths share one axis.
Json dot_json(const Axes& axes, const Hit& hit, double height) {
  const std::string what = hit.period_rows > 0 ? formatted("Score {:.4g}, every {} rows from",
                                                           hit.score, hit.period_rows)
                                               : formatted("Power {:.5g} in", hit.power);
  return {{"x", axes.frequency(hit.row, hit.bin)},
          {"y", height},
          {"text", formatted("{} row {}, bin {}", what, hit.row, hit.bin)}};
}

/// A series for each length that has such hits.
void add_series(Json& series, const Analysis& outcome, std::vector<Hit> LaneResult::* list,
                std::string_view kind, double (*height)(const Axes&, const Hit&)) {
  for (const LaneResult& search : outcome.searches) {
    Json dots = Json::array();
    for (const Hit& hit : search.*list)
      dots.push_back(dot_json(search.axes, hit, height(search.axes, hit)));
    if (dots.empty()) continue;
    series.push_back({{"name", formatted("{}, length {}", kind, search.axes.length)},
                      {"ring", list == &LaneResult::best_pulses},
                      {"points", dots}});
  }
}

/// The vertical axis reaches at least from -`reach` to `reach`.
void add_dots(Page& page, const Analysis& outcome, std::string_view title,
              std::string_view vertical, double reach, const Json& series) {
  const Axes& axes = outcome.searches.back().axes;
  const double lowest = axes.center(0) - axes.bin_width() * static_cast<double>(axes.negative_bins);
  const double highest = lowest + axes.bin_width() * static_cast<double>(axes.bins);
  const char* tuned = axes.tunings.empty() ? "Offset" : "Frequency";
  page.script(
      embedded::hits_js(),
      {{"title", title},
       {"timed", axes.rate.has_value()},
       {"x",
        {{"title", axes.rate ? tuned : "Cycles per sample"}, {"min", lowest}, {"max", highest}}},
       {"y", {{"title", vertical}, {"min", -reach}, {"max", reach}}},
       {"series", series}});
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

void add_profiles(Page& page, const Analysis& outcome) {
  std::multimap<float, Plot, std::greater<>> plots;
  for (const LaneResult& search : outcome.searches) {
    for (const Profile& profile : search.profiles)
      plots.emplace(profile.pulse.score, profile_plot(search.axes, profile));
  }
  std::size_t shown = 0;
  for (const auto& [score, plot] : plots) {
    if (shown++ < profiles_on_page) page.plot(plot);
  }
}

}  // namespace

void add_drifts(Page& page, const Analysis& outcome) {
  const auto chirp = [](const Axes&, const Hit& hit) { return hit.chirp; };
  Json series = Json::array();
  add_series(series, outcome, &LaneResult::strongest, "Spikes", chirp);
  add_series(series, outcome, &LaneResult::best_pulses, "Pulses", chirp);
  if (series.empty()) return;
  page.heading("Drift");
  if (outcome.sweep.detector == Detector::seti)
    page.paragraph("A hit's frequency is the one that its signal had at the first sample.",
                   Tone::faint);
  add_dots(page, outcome, "Hits by frequency and drift", "Drift, Hz/s", outcome.sweep.chirp_range,
           series);
}

void add_pulses(Page& page, const Analysis& outcome) {
  const std::vector<Row> best = pulse_rows(outcome, hits_on_page);
  page.heading("Best pulses");
  page.paragraph(
      best.empty() ? "No pulse passes the threshold." : "Score is power over its threshold.",
      Tone::faint);
  if (best.empty()) return;
  add_profiles(page, outcome);
  page.table(best, all_right(best));

  for (const LaneResult& search : outcome.searches) {
    if (search.pulses == search.best_pulses.size()) continue;
    page.paragraph(
        formatted("Only the best {} pulses of length {} are drawn; --pulses saves them all.",
                  search.best_pulses.size(), search.axes.length),
        Tone::faint);
  }
  Json series = Json::array();
  add_series(series, outcome, &LaneResult::best_pulses, "Pulses",
             [](const Axes& axes, const Hit& hit) { return hit.period_rows * axes.row_seconds(); });
  add_dots(page, outcome, "Pulses by frequency and period",
           outcome.info.rate ? "Period, s" : "Period, samples", 0, series);
}

}  // namespace gpudyno::spectrum
