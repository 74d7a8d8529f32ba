#include "tune/run/verdict.hpp"

#include <algorithm>
#include <map>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::tune {
namespace {

void judge_tuning(const Result& result, const Tuning& tuning, Findings& findings) {
  // The limit is itself measured, and a better kernel than ours may pass it by a little.
  constexpr double believable_share = 1.05;
  std::map<Status, int> counts;
  double highest_share = 0;
  for (const Measurement& one : result.measurements) {
    if (!tuning.holds(one)) continue;
    ++counts[one.status];
    if (one.limit) highest_share = std::max(highest_share, one.limit->share);
  }
  if (!tuning.winner && result.complete) {
    findings.push_back(
        {"no-winner", Severity::fault,
         formatted("No configuration of {} that was tried gave a right answer.", tuning.benchmark),
         "Each one's reason is in the result. Start with the baseline's."});
  }
  if (highest_share > believable_share) {
    findings.push_back(
        {"over-limit", Severity::warning,
         formatted("A configuration of {} reaches {} of the measured limit.", tuning.benchmark,
                   format_share(highest_share)),
         "Its data may stay in a cache, 'bytes' or 'flops' may count work that it does not do, or "
         "it may use units that the limit leaves out, such as tensor cores."});
  }
  if (!tuning.weakness.empty()) {
    findings.push_back(
        {"weak-check", Severity::warning,
         formatted("The check of {} is weak: {}.", tuning.benchmark, tuning.weakness),
         "A kernel that is wrong there could win. Unless that is as you mean it, give the inputs a "
         "range that suits the kernel, or give [check] a smaller max_ulp or scale."});
  }
  if (tuning.winner && tuning.check != "verified" && counts[Status::wrong] > counts[Status::ok]) {
    findings.push_back(
        {"doubtful-baseline", Severity::warning,
         "Most configurations disagree with the baseline, which may be the wrong one.",
         "Give [check] a reference."});
  }
}

}  // namespace

Findings judge_tunings(const Result& result) {
  Findings all;
  for (const Tuning& tuning : result.tunings) {
    const std::size_t earlier = all.size();
    judge_tuning(result, tuning, all);
    for (std::size_t i = earlier; i < all.size(); ++i) all[i].host = tuning.host;
  }
  return all;
}

}  // namespace gpudyno::tune
