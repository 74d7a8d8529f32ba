#include "tune/views/views.hpp"

#include <algorithm>
#include <utility>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/views/ranking.hpp"

namespace gpudyno {
namespace {

constexpr std::size_t most_on_a_page = 2000;

Tone failure_tone(const Measurement& one) {
  return one.status == Status::skipped ? Tone::faint : Tone::bad;
}

/// Each reason once, and a few of each status, so that a hundred of one kind do not hide the other.
std::string render_failures(const Ranking& ranking, const Style& style) {
  constexpr int most_of_a_status = 8;
  std::map<std::pair<Status, std::string_view>, std::size_t> unshown;
  for (const Measurement* one : ranking.failures()) ++unshown[{one->status, one->reason}];
  std::map<Status, int> seen;
  std::size_t hidden = 0;
  std::string text;
  for (const Measurement* one : ranking.failures()) {
    const std::size_t alike = std::exchange(unshown[{one->status, one->reason}], 0);
    if (alike == 0 || ++seen[one->status] > most_of_a_status) {
      hidden += alike;
      continue;
    }
    text +=
        formatted("  {} {}{}\n{}", style.paint(describe_status(one->status), failure_tone(*one)),
                  printable(ranking.label(one->subject)),
                  alike > 1 ? formatted(", and {} more alike", alike - 1) : "",
                  style.wrap(one->reason, 4, Tone::faint));
  }
  if (hidden == 0) return text;
  return text + style.wrap(formatted("and {} more; --csv has them all", hidden), 2, Tone::faint);
}

/// A share of the fastest, which means the same whatever `flops` and `bytes` are.
double speed_of(const Measurement& one, const Ranking& ranking) {
  return ranking.right().front()->seconds->median / one.seconds->median;
}

Plot speed_against_error(const Ranking& ranking, const Tuning& tuning) {
  Series winner{"winner", {}, Series::Look::dots};
  Series baseline{"baseline", {}, Series::Look::dots};
  Series others{"others", {}, Series::Look::dots};
  for (const Measurement* one : ranking.right()) {
    Series* series = one->subject == tuning.baseline ? &baseline : &others;
    if (one->subject == tuning.winner) series = &winner;
    if (!one->error || series->points.size() >= most_on_a_page) continue;
    series->points.push_back(
        {one->error->max_ulp, speed_of(*one, ranking), ranking.label(one->subject)});
  }
  return {"Speed against error",
          {.label = "largest error, ULP", .from_zero = true},
          {.label = "speed, against the fastest", .from_zero = true},
          {winner, baseline, others}};
}

/// Values stand side by side in order, as text and powers of two have no linear scale.
void add_effect(Page& page, const Ranking& ranking, const std::string& parameter) {
  std::map<Value, std::vector<double>> speeds;
  for (const Measurement* one : ranking.right()) {
    speeds[Ranking::value_of(one->subject, parameter)].push_back(speed_of(*one, ranking));
  }
  Plot plot{"The effect of " + parameter,
            {.label = parameter},
            {.label = "speed, against the fastest", .from_zero = true},
            {{"best"}, {"median"}, {"worst"}}};
  for (const auto& [value, all] : speeds) {
    const auto place = static_cast<double>(plot.x.names.size());
    plot.x.names.push_back(to_string(value));
    plot.series[0].points.push_back({place, std::ranges::max(all)});
    plot.series[1].points.push_back({place, estimate_median(all).median});
    plot.series[2].points.push_back({place, std::ranges::min(all)});
  }
  page.plot(plot);
}

}  // namespace

std::string render_tuning(const Result& result, const Tuning& tuning, const Style& style) {
  constexpr std::size_t longest_table = 128;
  constexpr std::size_t shortened_table = 30;
  const Ranking ranking(result, tuning);
  std::string text = style.paint(ranking.title(), Tone::strong) + "\n";
  if (!ranking.right().empty()) {
    const std::size_t count = ranking.right().size();
    const std::vector<Row> rows = ranking.table(count > longest_table ? shortened_table : count);
    text += "\n" + render_table(rows, ranking.alignment(), style);
    if (rows.size() <= count) {
      text += style.wrap(formatted("and {} more; --csv has them all", count + 1 - rows.size()), 2,
                         Tone::faint);
    }
  }
  if (!ranking.failures().empty()) text += "\n" + render_failures(ranking, style);
  text += "\n" + style.wrap(ranking.tally(), 2);
  for (const auto& [word, sentence] : ranking.conclusions()) {
    text += formatted("  {}  {}\n", style.paint(formatted("{:6}", word), Tone::strong),
                      printable(sentence));
  }
  return text;
}

void add_tuning(Page& page, const Result& result, const Tuning& tuning) {
  const Ranking ranking(result, tuning);
  page.heading(ranking.title());
  page.paragraph(ranking.tally());
  page.facts(ranking.conclusions());
  if (!ranking.right().empty()) {
    page.plot(speed_against_error(ranking, tuning));
    for (const std::string& parameter : ranking.parameters()) add_effect(page, ranking, parameter);
    const std::size_t shown = std::min(ranking.right().size(), most_on_a_page);
    page.begin_fold(shown == 1 ? "The only right configuration"
                               : formatted("The {} fastest configurations", shown),
                    true);
    page.table(ranking.table(shown), ranking.alignment());
    page.end_fold();
  }
  if (ranking.failures().empty()) return;
  std::vector<Row> rows{{{"configuration"}, {"status"}, {"reason"}}};
  for (const Measurement* one : ranking.failures()) {
    if (rows.size() > most_on_a_page) break;
    rows.push_back({{ranking.label(one->subject)},
                    {describe_status(one->status), failure_tone(*one)},
                    {one->reason}});
  }
  page.begin_fold(formatted("{} without a time", ranking.failures().size()), !tuning.winner);
  page.table(rows, "lll");
  page.end_fold();
}

}  // namespace gpudyno
