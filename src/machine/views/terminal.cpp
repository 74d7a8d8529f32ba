#include "machine/views/terminal.hpp"

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/verdict/evidence.hpp"
#include "machine/views/figures.hpp"
#include "machine/views/series_table.hpp"
#include "machine/views/verdicts.hpp"

namespace gpudyno {
namespace {

/// The columns that a narrow terminal loses, first to last: the bar, the spread and the limit.
constexpr std::array<std::size_t, 3> spare_columns{figure_bar_column, 3, 6};

std::string render_figures(const Measurements& shown, const Style& style) {
  if (shown.empty()) return "";
  std::vector<Row> rows = figure_rows(shown);
  for (const std::size_t column : spare_columns) {
    if (table_width(rows) <= style.columns) break;
    for (Row& row : rows) {
      if (row.size() > column) row[column] = {};
    }
  }
  std::string text = render_table(rows, figure_alignment, style);
  for (const std::string& reason : skip_reasons(shown)) text += style.wrap(reason, 2, Tone::faint);
  return text;
}

std::string render_devices(const Result& result, const Style& style, std::string text) {
  std::map<std::pair<std::string, std::string>, std::string> notes;
  for (const Note& note : result.notes) notes[{note.host, note.device}] += style.wrap(note.text, 2);

  std::vector<Measurements> by_device = measurements_by_device(result);
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    const DeviceRecord& device = result.devices[i];
    std::erase_if(by_device[i], [](const Measurement* one) { return is_candidate(*one); });
    if (by_device[i].empty()) continue;
    const std::string place = describe_place(result, device.host, device.spec.id);
    text += (text.empty() ? "" : "\n") + style.paint(place + "  " + device.spec.name, Tone::strong);
    text += "\n" + style.wrap(describe_device(device.spec), 2, Tone::faint) + "\n";
    text += render_figures(first_screen(by_device[i], result), style);
    for (const Measurements& cases : by_benchmark(by_device[i])) {
      if (description_of(cases.front()->subject).render_table != nullptr) continue;
      if (needs_own_table(cases, result)) text += "\n" + render_series(cases, style);
    }
    for (const Description& description : descriptions()) {
      if (description.render_table == nullptr) continue;
      text += description.render_table({result, device, by_device[i]}, style);
    }
    const std::string& said = notes[{device.host, device.spec.id}];
    if (!said.empty()) text += "\n" + said;
  }
  return text;
}

}  // namespace

std::string render_verdict(const Result& result, const Style& style) {
  constexpr std::size_t most_of_a_kind = 10;
  constexpr std::size_t most_devices = 40;
  std::string text;
  for (const auto& [title, message, advice, tone, code] : finding_texts(result, most_of_a_kind)) {
    text += "\n" + style.paint(title, tone) + "\n";
    text += style.wrap(message, 2) + style.wrap(advice, 2, Tone::faint);
  }
  std::vector<Row> rows = verdict_rows(result, is_fleet(result));
  if (rows.size() > most_devices) {
    rows[most_devices] = {{formatted("and {} more", rows.size() - most_devices), Tone::faint}};
    rows.resize(most_devices + 1);
  }
  if (!rows.empty()) text += "\n" + render_table(rows, "llll", style);
  const std::vector<std::string> actions = action_lines(result, most_devices);
  if (!actions.empty()) text += "\n";
  for (const std::string& line : actions) text += style.wrap(line, 0);
  const Cell verdict = verdict_cell(result.verdict);
  return text + formatted("\nVerdict: {}{}\n", style.paint(verdict.text, verdict.tone),
                          verdict_remark(result));
}

std::string render_machine(const Result& result, const Style& style, const std::string& lead) {
  if (is_fleet(result)) {
    const std::vector<Row> rows = fleet_rows(result);
    return style.paint(describe_fleet(result), Tone::strong) + "\n" +
           (rows.size() > 1 ? "\n" + render_table(rows, fleet_alignment, style) : "") +
           render_verdict(result, style);
  }
  std::string text = render_devices(result, style, lead);
  if (const std::vector<Row> states = state_rows(result); !states.empty()) {
    text += (text.empty() ? "" : "\n") + render_table(states, state_alignment, style);
  }
  for (const Description& description : descriptions()) {
    if (description.render_hosts != nullptr) text += description.render_hosts(result, style);
  }
  return text + render_verdict(result, style);
}

}  // namespace gpudyno
