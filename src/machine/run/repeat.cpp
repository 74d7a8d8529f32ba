#include "machine/run/repeat.hpp"

#include <algorithm>
#include <set>

#include "machine/benchmarks/description.hpp"
#include "machine/verdict/evidence.hpp"
#include "machine/verdict/judge.hpp"

namespace gpudyno {
namespace {

bool rests_on_timings(const Finding& finding) {
  return finding.severity == Severity::fault &&
         (finding.code.starts_with("slow-") || finding.code == "over-limit");
}

/// Copies vary most from run to run, and are quickly made again.
bool doubts_the_link(const Finding& finding) {
  return finding.severity == Severity::warning && finding.code == "slow-transfer";
}

bool is_over_limit(const Measurement& one) {
  return one.limit && one.limit->kind == LimitKind::rated && one.limit->share > most_of_a_limit;
}

std::vector<std::string> judged_benchmarks(const Measurements& measured, bool link_only) {
  std::set<std::string> names;
  for (const Measurement* one : measured) {
    const Traits traits = traits_of(*one);
    if (link_only && traits.bound != Bound::link) continue;
    if (one->seconds && (traits.bound != Bound::none || traits.steady || is_over_limit(*one))) {
      names.insert(one->subject.benchmark);
    }
  }
  return {names.begin(), names.end()};
}

void keep_better(Measurement& first, const Measurement& second, bool first_is_impossible) {
  if (!first.seconds || second.status == Status::skipped) return;
  const bool headline = first.headline;
  if (!second.seconds || first_is_impossible || second.seconds->median < first.seconds->median) {
    first = second;
  }
  first.headline = headline;
  first.attempts = 2;
}

}  // namespace

void repeat_faulty_timings(Result& result, const MeasureAgain& measure) {
  // Its limits allow for boost clocks.
  Result judged = result;
  judge_machine(judged);
  const std::vector<Measurements> measured = measurements_by_device(judged);
  for (std::size_t i = 0; i < measured.size(); ++i) {
    DeviceRecord& device = result.devices[i];
    const auto has = [&](bool (*is_such)(const Finding&)) {
      return std::ranges::any_of(judged.findings, [&](const Finding& finding) {
        return finding.device == device.spec.id && is_such(finding);
      });
    };
    const bool accused = has(rests_on_timings);
    if (!accused && !has(doubts_the_link)) continue;
    for (const Measurement& second : measure(device, judged_benchmarks(measured[i], !accused))) {
      const auto first = std::ranges::find(measured[i], second.subject, &Measurement::subject);
      if (first != measured[i].end()) {
        keep_better(result.measurements[*first - judged.measurements.data()], second,
                    is_over_limit(**first));
      } else if (is_spoiled(second)) {
        result.measurements.push_back(second);
      }
    }
  }
}

}  // namespace gpudyno
