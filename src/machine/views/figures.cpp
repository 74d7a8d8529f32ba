#include "machine/views/figures.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/views/labels.hpp"
#include "result/names.hpp"

namespace gpudyno {
namespace {

Row figure_row(const Measurement& one) {
  Row row{{one.subject.benchmark}, {describe_case(one.subject)}};
  if (!one.seconds) {
    row.push_back(status_cell(one.status));
    return row;
  }
  row.push_back({format_figure(one, one.figure()), Tone::strong});
  row.push_back({"±" + format_share(one.seconds->spread()), Tone::faint});
  if (one.limit) {
    row.push_back({bar(one.limit->share, 8), Tone::good});
    row.push_back({format_share(one.limit->share), Tone::plain, one.limit->share});
    row.push_back({formatted("{} {}{}", format_figure(one, one.limit->value),
                             name_of(one.limit->kind), one.limit->boost ? ", at boost" : ""),
                   Tone::faint});
  } else if (one.metric != Metric::latency) {
    row.insert(row.end(), {{}, {}, {"unknown", Tone::faint}});
  }
  return row;
}

}  // namespace

std::vector<Measurements> by_benchmark(const Measurements& measured) {
  std::map<std::string_view, std::size_t> places;
  std::vector<Measurements> benchmarks;
  for (const Measurement* one : measured) {
    const auto [place, added] = places.try_emplace(one->subject.benchmark, benchmarks.size());
    if (added) benchmarks.emplace_back();
    benchmarks[place->second].push_back(one);
  }
  return benchmarks;
}

bool needs_own_table(const Measurements& cases, const Result& result) {
  constexpr std::size_t most_rows = 4;
  const Description& description = description_of(cases.front()->subject);
  if (description.render_table != nullptr) {
    return description.table_holds_all != nullptr && description.table_holds_all(result);
  }
  return cases.size() > most_rows &&
         std::ranges::count(result.series, cases.front()->subject.benchmark) > 0;
}

Measurements first_screen(const Measurements& measured, const Result& result) {
  Measurements shown;
  for (const Measurements& cases : by_benchmark(measured)) {
    const bool in_full = std::ranges::count(result.series, cases.front()->subject.benchmark) > 0;
    // The cores have a summary and a map instead, and their faults are findings.
    const bool table = needs_own_table(cases, result) || cases.front()->subject.integer("core");
    for (const Measurement* one : cases) {
      const bool fault = one->status == Status::wrong || one->status == Status::failed;
      if (one->headline || (!table && (in_full || fault))) shown.push_back(one);
    }
  }
  return shown;
}

Cell status_cell(Status status) {
  return {describe_status(status), status == Status::skipped ? Tone::faint : Tone::bad};
}

std::vector<Row> figure_rows(const Measurements& shown) {
  std::vector<Row> rows(1);
  for (const char* title : {"benchmark", "case", "result", "", "", "share", "of the limit"}) {
    rows.front().push_back({title, Tone::faint});
  }
  for (const Measurement* one : shown) rows.push_back(figure_row(*one));
  return rows;
}

std::vector<std::string> skip_reasons(const Measurements& shown) {
  std::vector<std::string> reasons;
  for (const Measurement* one : shown) {
    if (one->status != Status::skipped) continue;
    reasons.push_back(formatted("N/A: {}: {}", one->subject.benchmark, one->reason));
  }
  reasons.erase(std::ranges::unique(reasons).begin(), reasons.end());
  return reasons;
}

std::string describe_device(const Spec& spec) {
  std::vector<std::string> facts;
  if (spec.sms > 0) {
    facts.push_back(describe_sms(spec) +
                    (spec.clock_hz ? " at " + format_si(*spec.clock_hz, "Hz") : ""));
  }
  if (!spec.architecture.empty()) facts.push_back(spec.architecture);
  if (spec.memory_bytes > 0) facts.push_back(format_bytes(spec.memory_bytes));
  if (spec.link) facts.push_back(describe_link(*spec.link));
  return joined(facts, ", ");
}

}  // namespace gpudyno
