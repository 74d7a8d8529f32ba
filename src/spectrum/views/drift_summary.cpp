#include <algorithm>
#include <filesystem>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "spectrum/views/drift_views.hpp"
#include "spectrum/views/tables.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t drifters_shown = 10;

std::vector<Row> line_rows(const Survey& survey, const std::vector<DriftSignal>& lines,
                           bool with_scans) {
  if (lines.empty()) return {};
  const ScanFacts& first = survey.scans[0];
  const double bin_hz = std::abs(first.step_hz());
  const double row_seconds = first.header.row_seconds;
  Columns table(lines);
  table.add(
      "SNR", [](const DriftSignal& one) { return formatted("{:.1f}", one.snr); }, Tone::strong);
  const bool tuned = first.lowest_hz() >= 1e6;
  table.add(tuned ? "frequency, MHz" : "frequency, Hz", [&](const DriftSignal& one) {
    return tuned ? resolved(one.frequency_hz / 1e6, bin_hz / 1e6)
                 : resolved(one.frequency_hz, bin_hz);
  });
  table.add("drift, Hz/s", [&](const DriftSignal& one) {
    return resolved(one.drift_hz_s, bin_hz / first.seconds);
  });
  table.add("time, s", [&](const DriftSignal& one) { return resolved(one.time_s, row_seconds); });
  table.add("duration, s",
            [&](const DriftSignal& one) { return resolved(one.duration_s, row_seconds); });
  table.add("width, Hz", [&](const DriftSignal& one) { return resolved(one.width_hz, bin_hz); });
  if (with_scans)
    table.add("scan", [](const DriftSignal& one) { return std::to_string(one.scan); });
  return table.rows();
}

std::string section(const std::string& title, const std::vector<Row>& rows, const Style& style) {
  return style.wrap(title, 0, Tone::strong) + render_table(rows, all_right(rows), style) + "\n";
}

}  // namespace

std::string describe_scan(const ScanFacts& scan) {
  const FilterbankHeader& header = scan.header;
  std::string text = scan.kind;
  if (!header.observation.source.empty())
    text += formatted(", source {}", header.observation.source);
  if (scan.length) text += formatted(", in transforms of length {}", *scan.length);
  text += formatted(": {} rows of {}, and {} channels of {} from {} to {}. ",
                    with_commas(scan.rows), format_seconds(header.row_seconds),
                    with_commas(header.channels), format_si(std::abs(scan.step_hz()), "Hz"),
                    exact_hertz(scan.lowest_hz()), exact_hertz(scan.highest_hz()));
  if (scan.length) return text + "DC is left out.";
  if (!header.coarse_width)
    return text + "No coarse channels are known, so no DC is left out; --coarse-width gives them.";
  return text + formatted("A coarse channel is {} wide, {}; its DC is left out.",
                          with_commas(*header.coarse_width), scan.coarse_origin);
}

std::string describe_search(const Survey& survey) {
  const SurveyRequest& request = survey.request;
  std::string text = request.min_drift > 0
                         ? formatted("Drifts from {:g} to {:g} Hz/s, up and down",
                                     request.min_drift, request.scan.max_drift)
                         : formatted("Drifts within ±{:g} Hz/s", request.scan.max_drift);
  text += formatted(", SNR from {:g}", survey.snr);
  if (!request.snr && survey.snr > usual_drift_snr)
    text += formatted(" (with so few rows, noise would pass {:g})", usual_drift_snr);
  if (std::ranges::max(survey.scans, {}, &ScanFacts::rows).rows >
      static_cast<std::uint64_t>(survey.most_rows))
    text += formatted(", in stretches of {} rows", survey.most_rows);
  return text + ".";
}

std::string describe_signals(const Survey& survey) {
  std::string text = survey.signals.empty() ? "No signal passes the threshold"
                                            : count_of(survey.signals.size(), "signal");
  if (survey.partial && !survey.completeness) text += " before the interrupt";
  text += "; " + by_chance(survey.false_signals) + ".";
  std::vector<std::string> left_out;
  if (survey.too_slow > 0)
    left_out.push_back(count_of(survey.too_slow, "signal") + " under --min-drift");
  if (survey.bursts > 0)
    left_out.push_back(count_of(survey.bursts, "burst") + " too short to have a drift");
  return left_out.empty() ? text : text + " Left out: " + joined(left_out, ", and ") + ".";
}

std::string describe_events(const Survey& survey) {
  return (survey.events->empty() ? "No signal is"
                                 : count_of(survey.events->size(), "event") + ":") +
         std::string(" in every A scan and in no other.");
}

std::string describe_completeness(const Survey& survey) {
  const auto [planted, recovered] = survey.completeness->total();
  return formatted(
      "Recovered {} of {} planted tones ({}). Their SNR is what they would have without a drift.",
      recovered, planted,
      format_share(static_cast<double>(recovered) /
                   static_cast<double>(std::max<std::size_t>(planted, 1))));
}

std::vector<Row> scan_rows(const Survey& survey) {
  if (survey.scans.size() == 1) return {};
  const auto place = [&](const ScanFacts& scan) {
    return static_cast<std::size_t>(&scan - survey.scans.data());
  };
  Columns table(survey.scans);
  table.add("scan", [&](const ScanFacts& scan) {
    return formatted(
        "{} {}",
        survey.request.cadence.empty() ? "" : survey.request.cadence.substr(place(scan), 1),
        place(scan));
  });
  table.add("file", [](const ScanFacts& scan) {
    return std::filesystem::path(scan.name).filename().string();
  });
  table.add("source", [](const ScanFacts& scan) { return scan.header.observation.source; });
  table.add("start, s",
            [](const ScanFacts& scan) { return formatted("{:.1f}", scan.start_seconds); });
  table.add("rows", [](const ScanFacts& scan) { return with_commas(scan.rows); });
  table.add("signals", [&](const ScanFacts& scan) {
    return with_commas(std::ranges::count(survey.signals, place(scan), &DriftSignal::scan));
  });
  return table.rows();
}

std::vector<Row> signal_rows(const Survey& survey, std::size_t most) {
  const auto first = survey.signals.begin();
  return line_rows(
      survey, {first, first + static_cast<std::ptrdiff_t>(std::min(most, survey.signals.size()))},
      survey.scans.size() > 1);
}

std::vector<Row> event_rows(const Survey& survey, std::size_t most) {
  std::vector<DriftSignal> lines;
  for (std::size_t i = 0; i < std::min(most, survey.events->size()); ++i)
    lines.push_back(line_of((*survey.events)[i]));
  return line_rows(survey, lines, false);
}

std::vector<Row> completeness_rows(const Survey& survey) {
  const auto edge = [&](std::size_t range) {
    return std::lerp(survey.request.min_drift, survey.request.scan.max_drift,
                     static_cast<double>(range) / Completeness::ranges);
  };
  std::vector<Row> rows{{{"drift, Hz/s", Tone::faint}}};
  for (const double strength : Completeness::strengths)
    rows[0].push_back({formatted("SNR {:g}", strength * survey.snr), Tone::faint});
  for (std::size_t range = 0; range < Completeness::ranges; ++range) {
    Row& row =
        rows.emplace_back(Row{{formatted("{:.3g} to {:.3g}", edge(range), edge(range + 1))}});
    for (const auto [planted, recovered] : survey.completeness->scores[range])
      row.push_back({planted == 0 ? "-" : formatted("{} of {}", recovered, planted)});
  }
  return rows;
}

std::string render_summary(const Survey& survey, const Style& style) {
  std::string text = style.paint(survey.scans[0].name, Tone::strong);
  if (survey.scans.size() > 1) text += formatted(", the first of {} scans", survey.scans.size());
  text += "\n" + style.wrap(describe_scan(survey.scans[0]), 2) +
          style.wrap(describe_search(survey), 2) + "\n";
  if (survey.scans.size() > 1) text += render_table(scan_rows(survey), "rllrrr", style) + "\n";
  text += section(describe_signals(survey), signal_rows(survey, drifters_shown), style);
  if (survey.events)
    text += section(describe_events(survey), event_rows(survey, drifters_shown), style);
  if (survey.completeness)
    text += section(describe_completeness(survey), completeness_rows(survey), style);
  if (survey.partial) return text;
  std::uint64_t bytes = 0;
  for (const ScanFacts& scan : survey.scans) bytes += scan.bytes;
  return text + style.wrap(formatted("{}; reading and searching took {}.",
                                     describe_pace(bytes, survey.seconds, survey.device,
                                                   survey.device_name, survey.device_start_seconds),
                                     format_seconds(survey.search_seconds)),
                           0, Tone::faint);
}

}  // namespace gpudyno::spectrum
