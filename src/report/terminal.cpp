#include "report/terminal.hpp"

#include <algorithm>
#include <array>

#include "analysis/findings/evidence.hpp"
#include "core/format.hpp"
#include "report/cores/map.hpp"
#include "report/cores/views.hpp"
#include "report/figures.hpp"
#include "report/products.hpp"
#include "report/sweep_table.hpp"
#include "report/tuning/views.hpp"
#include "report/verdicts.hpp"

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

std::string render_devices(const Result& result, const Style& style) {
  std::map<std::pair<std::string, std::string>, std::string> notes;
  for (const Note& note : result.notes) notes[{note.host, note.device}] += style.wrap(note.text, 2);

  std::string text;
  for (const Tuning& tuning : result.tunings) {
    text += (text.empty() ? "" : "\n") + render_tuning(result, tuning, style);
  }
  std::vector<Measurements> by_device = measurements_by_device(result);
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    const DeviceRecord& device = result.devices[i];
    std::erase_if(by_device[i], [](const Measurement* one) { return is_candidate(*one); });
    if (by_device[i].empty()) continue;
    const std::string place = describe_place(result, device.host, device.spec.id);
    text += (text.empty() ? "" : "\n") + style.paint(place + "  " + device.spec.name, Tone::strong);
    text += "\n" + style.wrap(describe_device(device.spec), 2, Tone::faint) + "\n";
    text += render_figures(first_screen(by_device[i], result), style);
    text += gemm::render_products(result, device, by_device[i], style);
    for (const Measurements& cases : by_benchmark(by_device[i])) {
      if (cases.front()->subject.group() == "gemm") continue;
      if (needs_own_table(cases, result)) text += "\n" + render_sweep(cases, style);
    }
    if (const std::vector<Row> rows = core_rows(by_device[i], result); rows.size() > 1) {
      text += "\n" + render_table(rows, core_alignment, style);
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
  for (const auto& [title, message, advice, tone] : finding_texts(result, most_of_a_kind)) {
    text += "\n" + style.paint(title, tone) + "\n";
    text += style.wrap(message, 2) + style.wrap(advice, 2, Tone::faint);
  }
  std::vector<Row> rows = verdict_rows(result, is_fleet(result));
  if (rows.size() > most_devices) {
    rows[most_devices] = {{formatted("and {} more", rows.size() - most_devices), Tone::faint}};
    rows.resize(most_devices + 1);
  }
  if (!rows.empty()) text += "\n" + render_table(rows, "llll", style);
  const Cell verdict = verdict_cell(result.verdict);
  return text + formatted("\nVerdict: {}{}\n", style.paint(verdict.text, verdict.tone),
                          verdict_remark(result));
}

std::string render_terminal(const Result& result, const Style& style) {
  const std::string figures = is_fleet(result)
                                  ? style.paint(describe_fleet(result), Tone::strong) + "\n\n" +
                                        render_table(fleet_rows(result), fleet_alignment, style)
                                  : render_devices(result, style) + render_core_maps(result, style);
  return figures + render_verdict(result, style);
}

}  // namespace gpudyno
