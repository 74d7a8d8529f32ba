#include "machine/views/report_page.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/verdict/evidence.hpp"
#include "machine/verdict/explanations.hpp"
#include "machine/views/groups.hpp"
#include "machine/views/labels.hpp"
#include "machine/views/roofline.hpp"
#include "machine/views/spec_sheet.hpp"
#include "machine/views/verdicts.hpp"

namespace gpudyno {
namespace {

void add_verdict(Page& page, const Result& result) {
  std::vector<std::string> facts{result.started,
                                 result.version.empty() ? "" : "gpudyno " + result.version};
  if (result.hosts.size() == 1) {
    for (const auto& [name, version] : result.hosts.front().versions)
      facts.push_back(formatted("{} {}", name, version));
  }
  std::erase(facts, "");
  page.paragraph(joined(facts, " · "), Tone::faint);

  const Cell verdict = verdict_cell(result.verdict);
  page.heading("Verdict: " + verdict.text + verdict_remark(result), 2, verdict.tone);
  if (is_fleet(result)) page.paragraph(describe_fleet(result));
  for (const std::string& line : action_lines(result, 100)) page.paragraph(line, Tone::strong);
  page.table(verdict_rows(result, is_fleet(result)), "llll", 0);
  for (const auto& [title, message, advice, tone, code] : finding_texts(result, 100)) {
    page.callout(title, message, advice, tone, explanations().contains(code) ? code : "");
  }
  if (result.findings.empty()) page.paragraph("There are no findings.", Tone::faint);
  if (!is_fleet(result)) page.table(state_rows(result), state_alignment);
  if (result.hosts.size() == 1 || result.measurements.empty()) return;
  page.heading("All hosts");
  page.table(fleet_rows(result), fleet_alignment);
}

void add_explanations(Page& page, const Result& result) {
  std::set<std::string> shown;
  for (const Finding& finding : result.findings) {
    if (!explanations().contains(finding.code) || !shown.insert(finding.code).second) continue;
    if (shown.size() == 1) page.heading("What the findings mean");
    page.entry(finding.code, explanations().at(finding.code));
  }
}

void add_sensor_lines(SpecLines& lines, const Sensors& seen) {
  std::vector<std::string> peaks;
  if (seen.highest_clock_hz) peaks.push_back(format_si(*seen.highest_clock_hz, "Hz"));
  if (seen.highest_watts) peaks.push_back(formatted("{:.0f} W", *seen.highest_watts));
  if (seen.highest_celsius) peaks.push_back(formatted("{:.0f} °C", *seen.highest_celsius));
  if (!peaks.empty()) lines.emplace_back("Highest seen", joined(peaks, ", "));
  if (seen.power_limit_watts) {
    lines.emplace_back("Power limit", formatted("{:.0f} W", *seen.power_limit_watts));
  }
  if (seen.link) lines.emplace_back("Link under traffic", describe_link(*seen.link));
}

void add_spec_sheet(Page& page, const DeviceRecord& device) {
  SpecLines lines = spec_lines(device.spec);
  if (device.sensors) add_sensor_lines(lines, *device.sensors);
  page.facts(lines);
}

void add_shares(Page& page, const Measurements& shown) {
  if (shown.empty()) return;
  std::vector<Row> rows = figure_rows(shown);
  for (Row& row : rows) {
    if (row.size() > figure_bar_column) row.erase(row.begin() + figure_bar_column);
  }
  page.heading("Shares of the limit", 3);
  page.table(rows, "llrrrl");
  for (const std::string& reason : skip_reasons(shown)) page.paragraph(reason, Tone::faint);
}

void add_device(Page& page, const Result& result, const DeviceRecord& device,
                const Measurements& measured) {
  add_spec_sheet(page, device);
  Measurements own = measured;
  std::erase_if(own, [](const Measurement* one) { return is_candidate(*one); });
  add_shares(page, first_screen(own, result));
  add_roofline(page, device.spec, measured);
  add_groups(page, result, device, own);
}

/// What went wrong first, and GPUs before processors.
std::vector<std::size_t> devices_by_interest(const Result& result) {
  std::set<std::pair<std::string_view, std::string_view>> troubled;
  for (const Finding& finding : result.findings) {
    if (finding.severity != Severity::info) troubled.emplace(finding.host, finding.device);
  }
  std::vector<std::size_t> order(result.devices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const DeviceRecord& device = result.devices[i];
    return std::pair(!troubled.contains({device.host, device.spec.id}), device.spec.is_cpu());
  });
  return order;
}

}  // namespace

std::string render_machine_page(const Result& result, const std::function<void(Page&)>& lead) {
  constexpr std::size_t most_devices = 24;
  constexpr std::size_t most_unfolded = 2;
  Page page(formatted("gpudyno {}: {}", result.command,
                      result.hosts.size() == 1 ? result.hosts.front().name
                                               : formatted("{} hosts", result.hosts.size())));
  add_verdict(page, result);
  if (lead) lead(page);
  for (const Description& description : descriptions()) {
    if (description.add_hosts != nullptr) description.add_hosts(page, result);
  }

  const std::vector<Measurements> measured = measurements_by_device(result);
  const std::vector<std::size_t> order = devices_by_interest(result);
  for (std::size_t rank = 0; rank < std::min(order.size(), most_devices); ++rank) {
    const DeviceRecord& device = result.devices[order[rank]];
    page.heading(describe_place(result, device.host, device.spec.id) + " · " + device.spec.name);
    if (rank >= most_unfolded) page.begin_fold("Spec sheet and figures");
    add_device(page, result, device, measured[order[rank]]);
    if (rank >= most_unfolded) page.end_fold();
  }
  if (order.size() > most_devices) {
    page.heading(count_of(order.size() - most_devices, "more device"));
    page.paragraph("--csv and --json hold their figures.", Tone::faint);
    page.begin_fold("Every device's verdict");
    page.table(verdict_rows(result, false), "llll", 0);
    page.end_fold();
  }
  add_explanations(page, result);
  return page.html();
}

}  // namespace gpudyno
