#include "report/terminal.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "report/labels.hpp"
#include "report/sweep_table.hpp"
#include "report/table.hpp"
#include "result/names.hpp"

namespace gpudyno {
namespace {

using Measurements = std::vector<const Measurement*>;

std::string device_heading(const DeviceRecord& device, bool name_host, const Style& style) {
  const Spec& spec = device.spec;
  std::vector<std::string> facts;
  if (spec.units > 0) {
    facts.push_back(describe_units(spec) +
                    (spec.clock_hz ? " at " + format_si(*spec.clock_hz, "Hz") : ""));
  }
  if (!spec.architecture.empty()) facts.push_back(spec.architecture);
  if (spec.memory_bytes > 0) facts.push_back(format_bytes(spec.memory_bytes));
  if (spec.link) facts.push_back(describe_link(*spec.link));
  const std::string title = (name_host ? device.host + " " : "") + spec.id + "  " + spec.name;
  return style.paint(title, Tone::strong) + "\n" + style.wrap(joined(facts, ", "), 2, Tone::faint);
}

/// The columns that a narrow terminal loses, first to last: the bar, the spread and the limit.
constexpr std::array<std::size_t, 3> spare_columns{4, 3, 6};

Row figure_row(const Measurement& one) {
  Row row{{one.subject.benchmark}, {describe_case(one.subject)}};
  if (!one.seconds) {
    row.push_back(
        {describe_status(one.status), one.status == Status::skipped ? Tone::faint : Tone::bad});
    return row;
  }
  row.push_back({format_figure(one, one.figure()), Tone::strong});
  row.push_back({"±" + format_share(one.seconds->spread()), Tone::faint});
  if (one.limit) {
    row.push_back({bar(one.limit->share, 8), Tone::good});
    row.push_back({format_share(one.limit->share)});
    row.push_back(
        {formatted("{} {}", format_figure(one, one.limit->value), name_of(one.limit->kind)),
         Tone::faint});
  } else if (one.metric != Metric::latency) {
    row.insert(row.end(), {{}, {}, {"unknown", Tone::faint}});
  }
  return row;
}

std::string render_figures(const Measurements& shown, const Style& style) {
  if (shown.empty()) return "";
  std::vector<Row> rows(1);
  for (const char* title : {"benchmark", "case", "result", "", "", "share", "of the limit"}) {
    rows.front().push_back({title, Tone::faint});
  }
  std::string reasons;
  for (const Measurement* one : shown) {
    rows.push_back(figure_row(*one));
    if (one->status != Status::skipped) continue;
    reasons +=
        style.wrap(formatted("N/A: {}: {}", one->subject.benchmark, one->reason), 2, Tone::faint);
  }
  for (const std::size_t column : spare_columns) {
    if (table_width(rows) <= style.columns) break;
    for (Row& row : rows) {
      if (row.size() > column) row[column] = {};
    }
  }
  return render_table(rows, "llrrlrl", style) + reasons;
}

/// A swept benchmark with many cases gets a table of its own; one with few, a row for each.
std::string render_measurements(const Measurements& measured, const Result& result,
                                const Style& style) {
  constexpr std::size_t most_rows = 4;
  std::vector<std::string> order;
  std::map<std::string, Measurements> benchmarks;
  for (const Measurement* one : measured) {
    Measurements& cases = benchmarks[one->subject.benchmark];
    if (cases.empty()) order.push_back(one->subject.benchmark);
    cases.push_back(one);
  }
  Measurements shown;
  std::string tables;
  for (const std::string& name : order) {
    const Measurements& cases = benchmarks.at(name);
    const bool swept = std::ranges::count(result.sweeps, name) > 0;
    const bool table = swept && cases.size() > most_rows;
    if (table) tables += "\n" + render_sweep(cases, style);
    for (const Measurement* one : cases) {
      const bool fault = one->status == Status::wrong || one->status == Status::failed;
      if (one->headline || (!table && (swept || fault))) shown.push_back(one);
    }
  }
  return render_figures(shown, style) + tables;
}

std::string render_findings(const Result& result, const Style& style) {
  constexpr std::array tones{Tone::faint, Tone::warning, Tone::bad};
  std::string text;
  for (const Finding& finding : result.findings) {
    const std::string where = result.hosts.size() > 1 ? finding.host + " " : "";
    const std::string title =
        formatted("{}: {}{}{}", name_of(finding.severity), where,
                  finding.device.empty() ? "" : finding.device + " ", finding.code);
    text += "\n" + style.paint(title, tones.at(static_cast<std::size_t>(finding.severity))) + "\n";
    text += style.wrap(finding.message, 2) + style.wrap(finding.advice, 2, Tone::faint);
  }
  return text;
}

std::string render_verdict(const Result& result, const Style& style) {
  constexpr std::array tones{Tone::good, Tone::bad, Tone::warning};
  return formatted(
      "\nVerdict: {}{}\n",
      style.paint(name_of(result.verdict), tones.at(static_cast<std::size_t>(result.verdict))),
      result.complete ? "" : " (partial: the run was interrupted)");
}

}  // namespace

std::string render_terminal(const Result& result, const Style& style) {
  std::map<std::pair<std::string, std::string>, std::string> notes;
  for (const Note& note : result.notes) notes[{note.host, note.device}] += style.wrap(note.text, 2);

  std::string text;
  const std::vector<Measurements> by_device = measurements_by_device(result);
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    const DeviceRecord& device = result.devices[i];
    if (by_device[i].empty()) continue;
    text += (text.empty() ? "" : "\n") + device_heading(device, result.hosts.size() > 1, style);
    text += "\n" + render_measurements(by_device[i], result, style);
    const std::string& said = notes[{device.host, device.spec.id}];
    if (!said.empty()) text += "\n" + said;
  }
  return text + render_findings(result, style) + render_verdict(result, style);
}

}  // namespace gpudyno
