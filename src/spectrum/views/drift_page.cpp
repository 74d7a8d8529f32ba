#include <algorithm>
#include <filesystem>

#include "core/format.hpp"
#include "embedded/candidate_js.hpp"
#include "result/codec.hpp"
#include "spectrum/views/drift_views.hpp"
#include "spectrum/views/tables.hpp"
#include "view/page.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t drifters_on_page = 50;

std::string to_the_hertz(double hz) {
  return std::abs(hz) >= 1e6 ? formatted("{:.6f} MHz", hz / 1e6) : formatted("{:.1f} Hz", hz);
}

/// A character a cell: a space where there is none, else '#' to '~' up to the highest. Past 4
/// standard deviations the scale is logarithmic, so that a strong signal leaves the noise in sight.
std::string shades_of(const std::vector<float>& cells, float highest) {
  const auto squeezed = [](float score) {
    return score <= 4 ? score : 4 + 2 * std::log(score / 4);
  };
  constexpr float lowest = -1;
  std::string text;
  for (const float score : cells) {
    const float share =
        std::clamp((squeezed(score) - lowest) / (squeezed(highest) - lowest), 0.0F, 1.0F);
    text += std::isnan(share) ? ' ' : static_cast<char>('#' + std::lround(share * ('~' - '#')));
  }
  return text;
}

Json candidate_json(const Survey& survey, const std::vector<TrackPicture>& pictures,
                    double zero_hz) {
  float highest = 4;
  for (const TrackPicture& picture : pictures) {
    for (const float score : picture.cells) highest = std::fmax(highest, score);
  }
  Json scans = Json::array();
  for (const TrackPicture& picture : pictures) {
    const DriftSignal& line = picture.line;
    const ScanFacts& scan = survey.scans[line.scan];
    Json along = Json::array();
    for (const float score : picture.along)
      along.push_back(std::isfinite(score) ? Json(std::round(10.0 * score) / 10) : Json());
    const std::string& source = scan.header.observation.source;
    std::string label =
        source.empty() ? std::filesystem::path(scan.name).filename().string() : source;
    if (!survey.request.cadence.empty())
      label = formatted("{}: {}", survey.request.cadence[line.scan], label);
    scans.push_back({{"label", label},
                     {"start", scan.start_seconds},
                     {"end", scan.start_seconds + scan.seconds},
                     {"found", picture.found},
                     {"track",
                      {{line.at(line.time_s) - zero_hz, line.time_s},
                       {line.at(line.end_s()) - zero_hz, line.end_s()}}},
                     {"columns", picture.columns},
                     {"cells", shades_of(picture.cells, highest)},
                     {"along", std::move(along)},
                     {"alongStep", picture.along_hz}});
  }
  return {{"zero", to_the_hertz(zero_hz)},
          {"low", pictures[0].low_hz - zero_hz},
          {"high", pictures[0].high_hz - zero_hz},
          {"aside", 2.5 * pictures[0].line.width_hz},
          {"scans", std::move(scans)}};
}

void add_candidates(Page& page, const Survey& survey) {
  if (survey.pictures.empty()) return;
  page.heading("Waterfalls");
  page.paragraph(
      "Each track runs between the two dashed lines. Beside its waterfall is the spectrum with "
      "that drift taken out.",
      Tone::faint);
  for (std::size_t i = 0; i < survey.pictures.size(); ++i) {
    const DriftSignal line = survey.events ? line_of((*survey.events)[i]) : survey.signals[i];
    page.heading(formatted("{} {}: {}, {:.3f} Hz/s, SNR {:.1f}", survey.events ? "Event" : "Signal",
                           i + 1, to_the_hertz(line.frequency_hz), line.drift_hz_s, line.snr),
                 3);
    page.script(embedded::candidate_js(),
                candidate_json(survey, survey.pictures[i], line.frequency_hz));
  }
}

}  // namespace

std::string render_page(const Survey& survey, const std::vector<std::string>& warnings) {
  std::string title = std::filesystem::path(survey.scans[0].name).filename().string();
  if (survey.scans.size() > 1) title += formatted(", the first of {} scans", survey.scans.size());
  Page page(title);
  const auto add = [&](std::string_view heading, const std::string& text,
                       const std::vector<Row>& rows) {
    page.heading(heading);
    page.paragraph(text);
    page.table(rows, all_right(rows));
  };
  page.paragraph(describe_scan(survey.scans[0]));
  page.paragraph(describe_search(survey));
  for (const std::string& warning : warnings) page.callout("Warning", warning, "", Tone::warning);
  page.table(scan_rows(survey), "rllrrr");
  if (survey.events) {
    add("Events", describe_events(survey), event_rows(survey, drifters_on_page));
    add_candidates(page, survey);
  }
  add("Signals", describe_signals(survey), signal_rows(survey, drifters_on_page));
  if (survey.signals.size() > drifters_on_page)
    page.paragraph(
        formatted("These are the strongest {}; --signals saves them all.", drifters_on_page),
        Tone::faint);
  if (survey.completeness)
    add("Completeness", describe_completeness(survey), completeness_rows(survey));
  if (!survey.events) add_candidates(page, survey);
  return page.html();
}

}  // namespace gpudyno::spectrum
