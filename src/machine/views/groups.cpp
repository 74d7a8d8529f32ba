#include "machine/views/groups.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/views/labels.hpp"

namespace gpudyno {
namespace {

Row case_row(const Measurement& one) {
  Row row{{one.subject.benchmark}, {describe_case(one.subject)}};
  if (one.seconds) {
    row.push_back({format_seconds(one.seconds->median)});
    row.push_back({"±" + format_share(one.seconds->spread()), Tone::faint});
  } else {
    row.push_back(status_cell(one.status));
    row.emplace_back();
  }
  const auto add = [&](bool known, const auto& text) { row.push_back({known ? text() : ""}); };
  add(one.seconds && one.bytes > 0, [&] { return format_bandwidth(one.bandwidth()); });
  add(one.seconds && one.moved_bytes,
      [&] { return format_bandwidth(*one.moved_bytes / one.seconds->median); });
  add(one.seconds && one.flops > 0,
      [&] { return format_si(one.flop_rate(), operation_unit(one)); });
  add(one.limit.has_value(), [&] { return format_share(one.limit->share); });
  if (one.limit) row.back().fill = one.limit->share;
  add(one.error.has_value(), [&] { return format_number(one.error->max_ulp); });
  add(one.error.has_value(), [&] { return format_number(one.error->rms_ulp); });
  add(one.joules.value_or(0) > 0 && one.flops > 0,
      [&] { return format_si(static_cast<double>(one.flops) / *one.joules, "FLOP"); });
  add(one.resources.has_value(), [&] { return std::to_string(one.resources->registers); });
  add(one.resources.has_value(), [&] { return format_bytes(one.resources->spill_bytes); });
  add(one.resources && one.resources->occupancy,
      [&] { return format_share(*one.resources->occupancy); });
  row.push_back({one.reason.empty() ? one.library : one.reason, Tone::faint});
  return row;
}

/// Every case, in the columns that at least one of them fills.
void add_case_table(Page& page, const Measurements& cases) {
  constexpr std::size_t most_rows = 5000;
  std::vector<Row> rows(1);
  for (const char* title :
       {"benchmark", "case", "time", "", "bandwidth", "moved", "rate", "of the limit", "max ULP",
        "RMS ULP", "per joule", "registers", "spills", "occupancy", ""}) {
    rows.front().push_back({title});
  }
  std::string alignment = "ll" + std::string(rows.front().size() - 3, 'r') + "l";
  for (std::size_t i = 0; i < std::min(cases.size(), most_rows); ++i)
    rows.push_back(case_row(*cases[i]));
  for (std::size_t column = alignment.size(); column-- > 0;) {
    const auto filled = [&](const Row& row) { return !row[column].text.empty(); };
    if (std::any_of(rows.begin() + 1, rows.end(), filled)) continue;
    for (Row& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    alignment.erase(column, 1);
  }
  page.table(rows, alignment);
  if (cases.size() > most_rows) page.paragraph("--csv holds the rest.", Tone::faint);
}

/// If it was asked for by name, is short, and says more than the shares above.
bool starts_unfolded(const GroupView& group) {
  return group.measured.size() <= 40 &&
         std::ranges::any_of(group.measured, [&](const Measurement* one) {
           return !one->headline &&
                  std::ranges::count(group.result.series, one->subject.benchmark) > 0;
         });
}

}  // namespace

void add_groups(Page& page, const Result& result, const DeviceRecord& device,
                const Measurements& measured) {
  std::vector<std::string> order;
  std::map<std::string, Measurements> groups;
  for (const Measurement* one : measured) {
    Measurements& cases = groups[one->subject.group()];
    if (cases.empty()) order.push_back(one->subject.group());
    cases.push_back(one);
  }
  std::multimap<std::string_view, std::string_view> notes;
  for (const Note& note : result.notes) {
    if (note.host == device.host && note.device == device.spec.id)
      notes.emplace(note.group, note.text);
  }
  for (const std::string& name : order) {
    const GroupView group{result, device, groups.at(name)};
    page.heading(name, 3);
    for (auto [note, end] = notes.equal_range(name); note != end; ++note)
      page.paragraph(note->second);
    const auto own = description_of(group.measured.front()->subject).add_plots;
    (own != nullptr ? own : add_series_plots)(page, group);
    page.begin_fold(count_of(group.measured.size(), "measurement"), starts_unfolded(group));
    add_case_table(page, group.measured);
    page.end_fold();
  }
}

}  // namespace gpudyno
