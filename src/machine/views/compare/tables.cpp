#include "machine/views/compare/tables.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/views/figures.hpp"
#include "machine/views/labels.hpp"
#include "machine/views/verdicts.hpp"

namespace gpudyno {
namespace {

std::string format_ratio(double ratio) {
  return ratio >= 0.1 && ratio < 10 ? formatted("{:.3f}", ratio) : format_number(ratio);
}

Cell figure_cell(const Measurement* one) {
  if (one == nullptr) return {"-", Tone::faint};
  if (one->seconds) return {format_figure(*one, one->figure())};
  return status_cell(one->status);
}

Tone tone_of(const Contrast& contrast) {
  if (contrast.regression || contrast.outcome == Change::broken) return Tone::bad;
  if (contrast.outcome == Change::faster) return Tone::good;
  return contrast.outcome == Change::slower ? Tone::warning : Tone::faint;
}

void append_contrast(Row& row, const Contrast& contrast) {
  const std::optional<Estimate>& ratio = contrast.ratio;
  const Tone tone = tone_of(contrast);
  row.push_back(figure_cell(contrast.measured));
  row.push_back({ratio ? format_ratio(ratio->median) + "×" : "", tone});
  row.push_back(
      {ratio ? format_ratio(ratio->low) + "–" + format_ratio(ratio->high) : "", Tone::faint});
  const bool differed = contrast.other_case || contrast.other_work;
  row.push_back(
      {(contrast.regression ? "REGRESSION" : name_of(contrast.outcome)) + (differed ? "*" : ""),
       tone});
}

std::string describe_work(const Measurement& one, bool by_case) {
  if (by_case) return describe_case(one.subject);
  return one.metric == Metric::flops ? formatted("{} operations", one.flops)
                                     : formatted("{} bytes", one.bytes);
}

std::string describe_differences(const std::vector<const ComparedCase*>& cases,
                                 std::size_t column) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> parts;
  std::set<std::string> known;
  for (const ComparedCase* one : cases) {
    const Contrast& contrast = one->contrasts[column];
    const std::string part = formatted("{} ran '{}' against '{}'", one->model->subject.benchmark,
                                       describe_work(*contrast.measured, contrast.other_case),
                                       describe_work(*one->model, contrast.other_case));
    if (known.insert(part).second && parts.size() < most_named) parts.push_back(part);
  }
  if (known.size() > most_named)
    parts.push_back(formatted("and {} more", known.size() - most_named));
  return joined(parts, "; ");
}

/// Keeps the first few of a kind of remark, and counts the rest.
class RemarkList {
 public:
  RemarkList(std::size_t most, Tone tone) : most_(most), tone_(tone) {}

  void add(const std::function<std::string()>& text) {
    if (count_++ < most_) cells_.push_back({text(), tone_});
  }

  void append_to(std::vector<Cell>& all) const {
    all.insert(all.end(), cells_.begin(), cells_.end());
    if (count_ > most_) all.push_back({formatted("And {} more like that.", count_ - most_), tone_});
  }

 private:
  std::size_t most_;
  Tone tone_;
  std::size_t count_ = 0;
  std::vector<Cell> cells_;
};

struct RemarkLists {
  RemarkList regressions;
  RemarkList doubts;
  RemarkList gaps;
  RemarkList differences;
};

const char* why_doubtful(const Contrast& contrast, const ComparedDevice& compared) {
  if (contrast.other_case || contrast.other_work) {
    return "as another case; measure both with the same options and free memory";
  }
  return compared.shared() ? "on a shared GPU; measure again when nothing else uses it"
                           : "noise leaves open whether it passes the gate; measure again";
}

Cell remark_on_verdict(const Result& result, const std::string& file) {
  std::vector<std::string> codes;
  const Severity counted = result.verdict == Verdict::fail ? Severity::fault : Severity::warning;
  for (const Finding& finding : result.findings) {
    if (finding.severity == counted && std::ranges::count(codes, finding.code) == 0) {
      codes.push_back(finding.code);
    }
  }
  if (!result.complete) codes.emplace_back("incomplete");
  const Cell verdict = verdict_cell(result.verdict);
  return {formatted("{} has the verdict {} ({}); 'gpudyno report' gives the evidence.", file,
                    verdict.text, codes.empty() ? "nothing was measured" : joined(codes, ", ")),
          verdict.tone};
}

void remark_on_device(const Comparison& comparison, const Panel& panel, std::size_t column,
                      RemarkLists& lists) {
  const ComparedDevice& compared = panel.devices[column];
  const std::string who = describe_compared(comparison, compared);
  if (compared.device == nullptr) {
    lists.gaps.add([&] {
      return formatted("{} has nothing to set beside {}.", who,
                       describe_compared(comparison, panel.devices.front()));
    });
    return;
  }
  std::size_t missing = 0;
  std::vector<const ComparedCase*> differed;
  for (const ComparedCase& one : panel.cases) {
    const Contrast& contrast = one.contrasts[column];
    missing += contrast.outcome == Change::missing ? 1 : 0;
    if (contrast.regression || contrast.outcome == Change::broken) {
      lists.regressions.add([&] {
        return formatted("{}: {} {}.", who, to_string(one.model->subject),
                         contrast.ratio ? formatted("runs at {}× the baseline",
                                                    format_ratio(contrast.ratio->median))
                                        : "broke: " + contrast.measured->reason);
      });
    }
    if (contrast.doubtful) {
      lists.doubts.add([&] {
        return formatted("{}: {} runs at {}× the baseline, but {}.", who,
                         to_string(one.model->subject), format_ratio(contrast.ratio.value().median),
                         why_doubtful(contrast, compared));
      });
    }
    if ((contrast.other_case || contrast.other_work) && is_prominent(comparison, one)) {
      differed.push_back(&one);
    }
  }
  if (!differed.empty()) {
    lists.differences.add([&] {
      return formatted("* The work differed in {}: {}.", who,
                       describe_differences(differed, column));
    });
  }
  if (missing > 0) {
    lists.gaps.add(
        [&] { return formatted("{} lacks {} of the baseline's headlines.", who, missing); });
  }
}

}  // namespace

std::string name_of(Change outcome) {
  constexpr std::array words{"", "tie", "faster", "slower", "broken", "missing"};
  return words.at(static_cast<std::size_t>(outcome));
}

std::string describe_compared(const Comparison& comparison, const ComparedDevice& compared) {
  const std::string& file = comparison.files[compared.source];
  if (compared.device == nullptr) return file;
  return file + " " +
         describe_place(*comparison.results[compared.source], compared.device->host,
                        compared.device->spec.id);
}

std::vector<Row> device_rows(const Comparison& comparison, const Panel& panel) {
  std::vector<Row> rows;
  for (const ComparedDevice& compared : panel.devices) {
    const Spec spec = compared.device != nullptr ? compared.device->spec : Spec{.name = "-"};
    rows.push_back({{rows.empty() ? "baseline" : formatted("#{}", rows.size()), Tone::strong},
                    {describe_compared(comparison, compared)},
                    {spec.name},
                    {spec.driver, Tone::faint}});
  }
  return rows;
}

bool is_prominent(const Comparison& comparison, const ComparedCase& one) {
  const std::vector<std::string>& series = comparison.results.front()->series;
  const bool in_full = std::ranges::count(series, one.model->subject.benchmark) > 0;
  return one.model->headline || std::ranges::any_of(one.contrasts, [&](const Contrast& contrast) {
           return contrast.regression || contrast.doubtful || contrast.outcome == Change::broken ||
                  (in_full && contrast.ratio);
         });
}

std::vector<Row> side_by_side_rows(const std::vector<const ComparedCase*>& cases, std::size_t first,
                                   std::size_t last) {
  std::vector<Row> rows{
      {{"benchmark", Tone::faint}, {"case", Tone::faint}, {"baseline", Tone::faint}}};
  for (std::size_t column = first; column < last; ++column) {
    for (const std::string& title : {formatted("#{}", column), {"ratio"}, {"interval"}, {}}) {
      rows.front().push_back({title, Tone::faint});
    }
  }
  for (const ComparedCase* one : cases) {
    Row& row = rows.emplace_back(Row{{one->model->subject.benchmark},
                                     {describe_case(one->model->subject)},
                                     figure_cell(one->contrasts.front().measured)});
    for (std::size_t column = first; column < last; ++column)
      append_contrast(row, one->contrasts[column]);
  }
  return rows;
}

std::string side_by_side_alignment(std::size_t devices) {
  std::string alignment = "llr";
  for (std::size_t i = 0; i < devices; ++i) alignment += "rrrl";
  return alignment;
}

std::vector<Row> spread_rows(const Comparison& comparison, const Panel& panel,
                             const std::vector<const ComparedCase*>& cases) {
  std::vector<Row> rows(1);
  for (const char* title :
       {"benchmark", "case", "baseline", "lowest", "median", "highest", "the lowest is"}) {
    rows.front().push_back({title, Tone::faint});
  }
  for (const ComparedCase* one : cases) {
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < one->contrasts.size(); ++i) {
      if (one->contrasts[i].ratio) order.push_back(i);
    }
    if (order.empty()) continue;
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return one->contrasts[i].ratio->median; });
    Row& row = rows.emplace_back(Row{{one->model->subject.benchmark},
                                     {describe_case(one->model->subject)},
                                     figure_cell(one->model)});
    for (const std::size_t i : {order.front(), order[order.size() / 2], order.back()}) {
      row.push_back(
          {format_ratio(one->contrasts[i].ratio->median) + "×", tone_of(one->contrasts[i])});
    }
    row.push_back({describe_compared(comparison, panel.devices[order.front()]), Tone::faint});
  }
  return rows;
}

std::vector<Cell> comparison_remarks(const Comparison& comparison, std::size_t most) {
  RemarkLists lists{
      {most, Tone::bad}, {most, Tone::warning}, {most, Tone::warning}, {most, Tone::faint}};
  for (const Panel& panel : comparison.panels) {
    for (const ComparedDevice& one : panel.devices) {
      if (!one.shared()) continue;
      lists.gaps.add([&] {
        return formatted("{} was shared with other work, so its figures may be too low.",
                         describe_compared(comparison, one));
      });
    }
    for (std::size_t column = 1; column < panel.devices.size(); ++column) {
      remark_on_device(comparison, panel, column, lists);
    }
  }
  for (const auto& spoiled : comparison.spoiled) {
    lists.regressions.add([&] {
      const auto [source, one] = spoiled;
      return formatted("{} {}: {} is {}: {}.", comparison.files[source],
                       describe_place(*comparison.results[source], one->host, one->device),
                       to_string(one->subject), describe_status(one->status), one->reason);
    });
  }
  for (const ComparedDevice& stranger : comparison.unmatched) {
    lists.gaps.add([&] {
      return formatted("The baseline has nothing to set beside {}.",
                       describe_compared(comparison, stranger));
    });
  }
  std::vector<Cell> remarks;
  for (const RemarkList* list :
       {&lists.differences, &lists.gaps, &lists.doubts, &lists.regressions})
    list->append_to(remarks);
  for (const std::size_t source : comparison.unsound | std::views::take(most)) {
    remarks.push_back(remark_on_verdict(*comparison.results[source], comparison.files[source]));
  }
  return remarks;
}

Cell comparison_summary(const Comparison& comparison) {
  std::map<Change, std::size_t> counts;
  for (const Panel& panel : comparison.panels) {
    for (const ComparedCase& one : panel.cases) {
      for (const Contrast& contrast : one.contrasts) ++counts[contrast.outcome];
    }
  }
  const std::string tally =
      formatted("{}: {} faster, {} slower, {} tied.", count_of(comparison.ratios, "figure"),
                counts[Change::faster], counts[Change::slower], counts[Change::tie]);
  const Tone tone = verdict_cell(comparison.verdict).tone;
  if (comparison.regressions > 0) {
    return {formatted("{} Regressions below {:g}×: {}.", tally, *comparison.fail_below,
                      comparison.regressions),
            tone};
  }
  if (!comparison.unsound.empty()) {
    return {formatted("{} {}: {} did not pass by itself.", tally,
                      comparison.verdict == Verdict::fail ? "Fail" : "Inconclusive",
                      count_of(comparison.unsound.size(), "result")),
            tone};
  }
  if (comparison.ratios == 0) return {"Inconclusive: the results have no figure in common.", tone};
  if (!comparison.fail_below) return {tally, Tone::strong};
  if (comparison.doubts > 0) {
    return {formatted("{} Inconclusive: {} may be below {:g}×.", tally,
                      count_of(comparison.doubts, "figure"), *comparison.fail_below),
            tone};
  }
  return {formatted("{} No regression below {:g}×{}.", tally, *comparison.fail_below,
                    comparison.missing > 0 ? ", but inconclusive: headlines are missing" : ""),
          tone};
}

}  // namespace gpudyno
