#include "tune/views/views.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "view/table.hpp"

namespace gpudyno {
namespace {

/// The configurations of one tuning run. The Result must outlive it.
class TuningSummary {
 public:
  TuningSummary(const Result& result, const Tuning& tuning);

  /// The winner, then by time.
  [[nodiscard]] const std::vector<const Measurement*>& right() const { return right_; }
  [[nodiscard]] const std::vector<const Measurement*>& failures() const { return failures_; }
  /// Those that differ between the configurations. "kernel" is the variant.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }

  static Value value_of(const Subject& subject, const std::string& parameter);
  /// "BLOCK=256 ITEMS=4"
  [[nodiscard]] std::string label(const Subject& subject) const;

  /// "power, n=1024, on cuda:0 NVIDIA H100"
  [[nodiscard]] std::string title() const;
  /// How many were tried, and how they fared.
  [[nodiscard]] std::string tally() const;
  /// A row of titles, the first `most` right configurations, and the baseline.
  [[nodiscard]] std::vector<Row> table(std::size_t most) const;
  [[nodiscard]] std::string alignment() const;
  /// The winner, its ties, its gain, what binds it and how to use it: a word and a sentence each.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> conclusions() const;

 private:
  [[nodiscard]] Row row(const Measurement& one) const;
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> describe_trials() const;
  [[nodiscard]] std::string describe_ties() const;
  [[nodiscard]] std::string describe_gain() const;
  [[nodiscard]] std::string describe_bound(const Measurement& winner) const;

  const Result* result_;
  const Tuning* tuning_;
  std::vector<const Measurement*> right_;
  std::vector<const Measurement*> failures_;
  std::vector<std::string> parameters_;
};

TuningSummary::TuningSummary(const Result& result, const Tuning& tuning)
    : result_(&result), tuning_(&tuning) {
  std::set<std::string> variants;
  std::map<std::string, std::set<Value>> values;
  for (const Measurement& one : result.measurements) {
    if (!tuning.holds(one)) continue;
    (one.seconds ? right_ : failures_).push_back(&one);
    variants.insert(one.subject.variant);
    for (const auto& [name, value] : one.subject.params) values[name].insert(value);
  }
  std::ranges::stable_sort(right_, {}, [&](const Measurement* one) {
    return one->subject == tuning.winner ? 0 : one->seconds->median;
  });
  const bool alone = right_.size() + failures_.size() == 1;
  if (variants.size() > 1 || alone) parameters_.emplace_back("kernel");
  for (const auto& [name, seen] : values) {
    if (seen.size() > 1 || alone) parameters_.push_back(name);
  }
}

Value TuningSummary::value_of(const Subject& subject, const std::string& parameter) {
  const auto found = subject.params.find(parameter);
  return found != subject.params.end() ? found->second : Value(subject.variant);
}

std::string TuningSummary::label(const Subject& subject) const {
  std::vector<std::string> settings;
  settings.reserve(parameters_.size());
  for (const std::string& name : parameters_) {
    settings.push_back((name == "kernel" ? "" : name + "=") + to_string(value_of(subject, name)));
  }
  return joined(settings, " ");
}

std::string TuningSummary::title() const {
  std::vector<std::string> parts{tuning_->benchmark.substr(tuning_->benchmark.find('.') + 1)};
  for (const auto& [name, value] : tuning_->size) parts.push_back(name + "=" + to_string(value));
  std::string where = (result_->hosts.size() > 1 ? tuning_->host + " " : "") + tuning_->device;
  for (const DeviceRecord& device : result_->devices) {
    if (device.host == tuning_->host && device.spec.id == tuning_->device) {
      where += " " + device.spec.name;
    }
  }
  return formatted("{}, on {}", joined(parts, ", "), where);
}

std::string TuningSummary::tally() const {
  std::string text = formatted("{} of {} tried", right_.size() + failures_.size(),
                               count_of(tuning_->configurations, "configuration"));
  if (tuning_->resumed > 0) text += formatted(" ({} before an interruption)", tuning_->resumed);
  text += formatted(": {} {}", right_.size(),
                    tuning_->check == "verified" ? "in agreement with the reference"
                                                 : "in agreement with the baseline");
  for (const auto& [status, word] : {std::pair(Status::wrong, "wrong"),
                                     {Status::failed, "failed"},
                                     {Status::skipped, "beyond the device"}}) {
    const auto count = std::ranges::count(failures_, status, &Measurement::status);
    if (count > 0) text += formatted(", {} {}", count, word);
  }
  return text + ".";
}

Row TuningSummary::row(const Measurement& one) const {
  const bool wins = one.subject == tuning_->winner;
  const Tone tone = wins ? Tone::strong : Tone::plain;
  Row row;
  for (const std::string& name : parameters_) {
    row.push_back({to_string(value_of(one.subject, name)), tone});
  }
  const bool sampled = one.seconds->samples >= fewest_samples;
  row.insert(row.end(),
             {{format_seconds(one.seconds->median), tone},
              {sampled ? "±" + format_share(one.seconds->spread()) : "rough", Tone::faint},
              {one.flops > 0 ? format_number(one.flop_rate() / 1e9) : ""},
              {one.bytes > 0 ? format_number(one.bandwidth() / 1e9) : ""},
              one.limit ? Cell{format_share(one.limit->share), tone, one.limit->share} : Cell(),
              {one.error ? format_number(one.error->max_ulp) : ""},
              {one.resources ? std::to_string(one.resources->registers) : ""},
              {one.resources ? format_bytes(one.resources->spill_bytes) : ""}});
  std::vector<std::string> marks;
  if (wins && tuning_->baseline) marks.emplace_back("winner");
  if (std::ranges::count(tuning_->ties, one.subject) > 0) marks.emplace_back("tie");
  if (one.subject == tuning_->baseline) marks.emplace_back("baseline");
  row.push_back({joined(marks, ", "), Tone::good});
  return row;
}

std::vector<Row> TuningSummary::table(std::size_t most) const {
  std::vector<Row> rows(1);
  for (const std::string& name : parameters_) rows[0].push_back({name, Tone::faint});
  for (const char* title :
       {"time", "", "GFLOP/s", "GB/s", "of limit", "ULP", "regs", "spills", ""}) {
    rows[0].push_back({title, Tone::faint});
  }
  for (const Measurement* one : right_) {
    if (rows.size() <= most || one->subject == tuning_->baseline) rows.push_back(row(*one));
  }
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    const auto blank = [&](const Row& row) { return row[column].text.empty(); };
    if (std::all_of(rows.begin() + 1, rows.end(), blank)) rows[0][column] = {};
  }
  return rows;
}

std::string TuningSummary::alignment() const {
  std::string sides;
  for (const std::string& name : parameters_) sides += name == "kernel" ? 'l' : 'r';
  return sides + "rrrrrrrrl";
}

std::vector<std::pair<std::string, std::string>> TuningSummary::describe_trials() const {
  std::vector<std::pair<std::string, int>> passed;
  // The trials that share each excuse, and the first of them.
  std::vector<std::pair<std::string, const TrialRecord*>> excused;
  for (const TrialRecord& one : tuning_->trials) {
    if (one.passed) {
      if (passed.empty() || passed.back().first != one.trial) passed.emplace_back(one.trial, 0);
      ++passed.back().second;
    } else if (!excused.empty() && excused.back().second->excuse == one.excuse &&
               excused.back().second->trial != one.trial) {
      excused.back().first += ", " + one.trial;
    } else {
      const bool several = std::ranges::count(tuning_->trials, one.trial, &TrialRecord::trial) > 1;
      excused.emplace_back(several ? formatted("{} ({})", one.trial, one.data) : one.trial, &one);
    }
  }
  std::vector<std::string> counts;
  counts.reserve(passed.size());
  for (const auto& [trial, count] : passed) {
    counts.push_back(count > 1 ? formatted("{} ({})", trial, count) : trial);
  }
  std::vector<std::pair<std::string, std::string>> lines;
  if (!counts.empty()) lines.emplace_back("Passed", joined(counts, ", "));
  for (const auto& [trials, first] : excused) {
    lines.emplace_back("Excused", formatted("{}: {}", trials, first->excuse));
  }
  return lines;
}

std::string TuningSummary::describe_ties() const {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> named;
  for (const Subject& tie : tuning_->ties) {
    if (named.size() < most_named) named.push_back(label(tie));
  }
  const std::size_t more = tuning_->ties.size() - named.size();
  if (more > 0) named.push_back(formatted("and {} more", more));
  return named.empty() ? "none" : joined(named, "; ");
}

std::string TuningSummary::describe_gain() const {
  if (tuning_->baseline == tuning_->winner) return "none: the baseline wins";
  const bool tie = std::ranges::count(tuning_->ties, tuning_->baseline) > 0;
  return formatted("{:.2f} times as fast as the baseline, {}{}", tuning_->gain.value_or(1),
                   label(*tuning_->baseline), tie ? ", which is inside the noise" : "");
}

std::string TuningSummary::describe_bound(const Measurement& winner) const {
  const std::optional<double> memory = tuning_->memory_limit;
  const auto arithmetic = tuning_->tensor_limit ? tuning_->tensor_limit : tuning_->arithmetic_limit;
  if (!memory || !winner.limit) return "unknown: the device's limits were not measured";
  std::string of_memory =
      formatted("{} of the measured {}", format_share(winner.bandwidth() / *memory),
                format_bandwidth(*memory));
  if (winner.flops == 0) return of_memory + "; give 'flops' to learn whether arithmetic binds";
  if (!arithmetic) return of_memory;
  const std::string of_arithmetic = formatted(
      "{} of the {} {}", format_share(winner.flop_rate() / *arithmetic),
      tuning_->tensor_limit ? "tensor cores' rated" : "measured", format_si(*arithmetic, "FLOP/s"));
  const bool far = winner.limit->share < 0.5;
  const char* const binds = far ? "would bind first" : "binds";
  const std::string text =
      winner.metric == Metric::flops
          ? formatted("arithmetic {}: {}, and {}", binds, of_arithmetic, of_memory)
          : formatted("memory {}: {}, and {}", binds, of_memory, of_arithmetic);
  return text + (far ? ". So far from both, something else holds it back" : "");
}

std::vector<std::pair<std::string, std::string>> TuningSummary::conclusions() const {
  if (right_.empty() || right_.front()->subject != tuning_->winner) return {};
  const Measurement& winner = *right_.front();
  const std::string outcome = formatted("{}: {}, {}", label(winner.subject),
                                        format_seconds(winner.seconds->median), tuning_->check);
  std::vector<std::pair<std::string, std::string>> lines = describe_trials();
  lines.emplace(lines.begin(), tuning_->baseline ? "Winner" : "Result", outcome);
  if (tuning_->baseline)
    lines.insert(lines.end(), {{"Ties", describe_ties()}, {"Gain", describe_gain()}});
  if (const std::optional<double> reference = tuning_->reference_seconds) {
    lines.emplace_back("Gain",
                       formatted("{:.2f} times as fast as the reference, which takes {}",
                                 *reference / winner.seconds->median, format_seconds(*reference)));
  }
  lines.emplace_back("Limit", describe_bound(winner));
  if (!tuning_->baseline) return lines;
  // A Python callable has no flags, and is run again by a call.
  if (!tuning_->rerun.starts_with("gpudyno."))
    lines.emplace_back("Flags", tuning_->flags.empty() ? "none" : tuning_->flags);
  lines.emplace_back("Rerun", tuning_->rerun);
  return lines;
}

constexpr std::size_t most_on_a_page = 2000;

Tone failure_tone(const Measurement& one) {
  return one.status == Status::skipped ? Tone::faint : Tone::bad;
}

std::string_view fault_of(const Measurement& one) {
  return std::string_view(one.reason).substr(0, one.reason.find(repeat_mark));
}

/// Each reason once, and a few of each status, so that a hundred of one kind do not hide the other.
std::string render_failures(const TuningSummary& summary, const Style& style) {
  constexpr int most_of_a_status = 8;
  std::map<std::pair<Status, std::string_view>, std::size_t> unshown;
  for (const Measurement* one : summary.failures()) ++unshown[{one->status, fault_of(*one)}];
  std::map<Status, int> seen;
  std::size_t hidden = 0;
  std::string text;
  for (const Measurement* one : summary.failures()) {
    const std::size_t alike = std::exchange(unshown[{one->status, fault_of(*one)}], 0);
    if (alike == 0 || ++seen[one->status] > most_of_a_status) {
      hidden += alike;
      continue;
    }
    text +=
        formatted("  {} {}{}\n{}", style.paint(describe_status(one->status), failure_tone(*one)),
                  printable(summary.label(one->subject)),
                  alike > 1 ? formatted(", and {} more alike", alike - 1) : "",
                  style.wrap(std::string(fault_of(*one)), 4, Tone::faint));
    // On one line, so that it can be copied.
    const std::string command = one->reason.substr(fault_of(*one).size());
    if (!command.empty()) text += "    " + printable(command.substr(2)) + "\n";
  }
  if (hidden == 0) return text;
  return text + style.wrap(formatted("and {} more; --csv has them all", hidden), 2, Tone::faint);
}

/// A share of the fastest, which means the same whatever `flops` and `bytes` are.
double speed_of(const Measurement& one, const TuningSummary& summary) {
  return summary.right().front()->seconds->median / one.seconds->median;
}

Plot speed_against_error(const TuningSummary& summary, const Tuning& tuning) {
  Series winner{"winner", {}, Series::Look::dots};
  Series baseline{"baseline", {}, Series::Look::dots};
  Series others{"others", {}, Series::Look::dots};
  for (const Measurement* one : summary.right()) {
    Series* series = one->subject == tuning.baseline ? &baseline : &others;
    if (one->subject == tuning.winner) series = &winner;
    if (!one->error || series->points.size() >= most_on_a_page) continue;
    series->points.push_back(
        {one->error->max_ulp, speed_of(*one, summary), summary.label(one->subject)});
  }
  return {"Speed against error",
          {.label = "largest error, ULP", .from_zero = true},
          {.label = "speed, against the fastest", .from_zero = true},
          {winner, baseline, others}};
}

/// Values stand side by side in order, as text and powers of two have no linear scale.
void add_effect(Page& page, const TuningSummary& summary, const std::string& parameter) {
  std::map<Value, std::vector<double>> speeds;
  for (const Measurement* one : summary.right()) {
    speeds[TuningSummary::value_of(one->subject, parameter)].push_back(speed_of(*one, summary));
  }
  if (speeds.size() < 2) return;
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
  const TuningSummary summary(result, tuning);
  std::string text = style.paint(summary.title(), Tone::strong) + "\n";
  if (!summary.right().empty()) {
    const std::size_t count = summary.right().size();
    const std::vector<Row> rows = summary.table(count > longest_table ? shortened_table : count);
    text += "\n" + render_table(rows, summary.alignment(), style);
    if (rows.size() <= count) {
      text += style.wrap(formatted("and {} more; --csv has them all", count + 1 - rows.size()), 2,
                         Tone::faint);
    }
  }
  if (!summary.failures().empty()) text += "\n" + render_failures(summary, style);
  text += "\n" + style.wrap(summary.tally(), 2);
  for (const auto& [word, sentence] : summary.conclusions()) {
    text += formatted("  {}  {}\n", style.paint(formatted("{:7}", word), Tone::strong),
                      printable(sentence));
  }
  return text;
}

void add_tuning(Page& page, const Result& result, const Tuning& tuning) {
  const TuningSummary summary(result, tuning);
  page.heading(summary.title());
  page.paragraph(summary.tally());
  page.facts(summary.conclusions());
  if (!tuning.trials.empty()) {
    std::vector<Row> rows{{{"trial"}, {"size and data"}, {"outcome"}}};
    for (const TrialRecord& one : tuning.trials) {
      rows.push_back({{one.trial},
                      {one.data},
                      one.passed ? Cell{"passed", Tone::good} : Cell{"excused: " + one.excuse}});
    }
    page.begin_fold("The winner's trials");
    page.table(rows, "lll");
    page.end_fold();
  }
  if (!summary.right().empty()) {
    page.plot(speed_against_error(summary, tuning));
    for (const std::string& parameter : summary.parameters()) add_effect(page, summary, parameter);
    const std::size_t shown = std::min(summary.right().size(), most_on_a_page);
    page.begin_fold(shown == 1 ? "The only right configuration"
                               : formatted("The {} fastest configurations", shown),
                    true);
    page.table(summary.table(shown), summary.alignment());
    page.end_fold();
  }
  if (summary.failures().empty()) return;
  std::vector<Row> rows{{{"configuration"}, {"status"}, {"reason"}}};
  for (const Measurement* one : summary.failures()) {
    if (rows.size() > most_on_a_page) break;
    rows.push_back({{summary.label(one->subject)},
                    {describe_status(one->status), failure_tone(*one)},
                    {one->reason}});
  }
  // A wrong answer is a bug in the user's kernel, so it is not folded away.
  const bool wrong = std::ranges::any_of(
      summary.failures(), [](const Measurement* one) { return one->status == Status::wrong; });
  page.begin_fold(formatted("{} that did not pass", summary.failures().size()),
                  wrong || !tuning.winner);
  page.table(rows, "lll");
  page.end_fold();
}

}  // namespace gpudyno
