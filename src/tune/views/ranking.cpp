#include "tune/views/ranking.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {

Ranking::Ranking(const Result& result, const Tuning& tuning) : result_(&result), tuning_(&tuning) {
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

Value Ranking::value_of(const Subject& subject, const std::string& parameter) {
  const auto found = subject.params.find(parameter);
  return found != subject.params.end() ? found->second : Value(subject.variant);
}

std::string Ranking::label(const Subject& subject) const {
  std::vector<std::string> settings;
  settings.reserve(parameters_.size());
  for (const std::string& name : parameters_) {
    settings.push_back((name == "kernel" ? "" : name + "=") + to_string(value_of(subject, name)));
  }
  return joined(settings, " ");
}

std::string Ranking::title() const {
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

std::string Ranking::tally() const {
  std::string text = formatted("{} of {} tried", right_.size() + failures_.size(),
                               count_of(tuning_->configurations, "configuration"));
  if (tuning_->resumed > 0) text += formatted(" ({} before an interruption)", tuning_->resumed);
  text += formatted(": {} {}", right_.size(),
                    tuning_->check == "verified" ? "verified" : "in agreement with the baseline");
  for (const auto& [status, word] : {std::pair(Status::wrong, "wrong"),
                                     {Status::failed, "failed"},
                                     {Status::skipped, "beyond the device"}}) {
    const auto count = std::ranges::count(failures_, status, &Measurement::status);
    if (count > 0) text += formatted(", {} {}", count, word);
  }
  return text + ".";
}

Row Ranking::row(const Measurement& one) const {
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

std::vector<Row> Ranking::table(std::size_t most) const {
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

std::string Ranking::alignment() const {
  std::string sides;
  for (const std::string& name : parameters_) sides += name == "kernel" ? 'l' : 'r';
  return sides + "rrrrrrrrl";
}

std::string Ranking::describe_ties() const {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> named;
  for (const Subject& tie : tuning_->ties) {
    if (named.size() < most_named) named.push_back(label(tie));
  }
  const std::size_t more = tuning_->ties.size() - named.size();
  if (more > 0) named.push_back(formatted("and {} more", more));
  return named.empty() ? "none" : joined(named, "; ");
}

std::string Ranking::describe_gain() const {
  if (tuning_->baseline == tuning_->winner) return "none: the baseline wins";
  const bool tie = std::ranges::count(tuning_->ties, tuning_->baseline) > 0;
  return formatted("{:.2f} times as fast as the baseline, {}{}", tuning_->gain.value_or(1),
                   label(*tuning_->baseline), tie ? ", which is inside the noise" : "");
}

std::string Ranking::describe_bound(const Measurement& winner) const {
  const auto& [memory, arithmetic] = std::tie(tuning_->memory_limit, tuning_->arithmetic_limit);
  if (!memory || !winner.limit) return "unknown: the device's limits were not measured";
  const std::string of_memory =
      formatted("{} of the measured {}", format_share(winner.bandwidth() / *memory),
                format_bandwidth(*memory));
  if (!arithmetic) {
    return of_memory + (winner.flops > 0 ? "" : "; give 'flops' to learn whether arithmetic binds");
  }
  const std::string of_arithmetic =
      formatted("{} of the measured {}", format_share(winner.flop_rate() / *arithmetic),
                format_si(*arithmetic, "FLOP/s"));
  const bool far = winner.limit->share < 0.5;
  const char* const binds = far ? "would bind first" : "binds";
  const std::string text =
      winner.metric == Metric::flops
          ? formatted("arithmetic {}: {}, and {}", binds, of_arithmetic, of_memory)
          : formatted("memory {}: {}, and {}", binds, of_memory, of_arithmetic);
  return text + (far ? ". So far from both, something else holds it back" : "");
}

std::vector<std::pair<std::string, std::string>> Ranking::conclusions() const {
  if (right_.empty() || right_.front()->subject != tuning_->winner) return {};
  const Measurement& winner = *right_.front();
  const std::string outcome = formatted("{}: {}, {}", label(winner.subject),
                                        format_seconds(winner.seconds->median), tuning_->check);
  if (!tuning_->baseline) return {{"Result", outcome}, {"Limit", describe_bound(winner)}};
  return {{"Winner", outcome},
          {"Ties", describe_ties()},
          {"Gain", describe_gain()},
          {"Limit", describe_bound(winner)},
          {"Flags", tuning_->flags.empty() ? "none" : tuning_->flags},
          {"Rerun", tuning_->rerun}};
}

}  // namespace gpudyno
