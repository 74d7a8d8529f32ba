#include "tune/run/verdict.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno::tune {
namespace {

void judge_tuning(const Result& result, const Tuning& tuning, Findings& findings) {
  // The limit is itself measured, and a better kernel than ours may pass it by a little.
  constexpr double believable_share = 1.05;
  double highest_share = 0;
  for (const Measurement& one : result.measurements) {
    // The referee holds kernels to rated limits, with room for sparse matrices and boost.
    if (!tuning.holds(one) || !one.limit || one.limit->kind == LimitKind::rated) continue;
    highest_share = std::max(highest_share, one.limit->share);
  }
  if (!tuning.outvoted.empty()) {
    findings.push_back(
        {"no-winner", Severity::fault,
         formatted("{} has no winner, as nothing tells which answer is right.", tuning.benchmark),
         "Give [check] a reference, or put the right configuration's values first."});
    findings.push_back({"doubtful-baseline", Severity::warning, tuning.outvoted + ".",
                        "If they differ only by rounding, give [check] a larger max_ulp."});
  } else if (!tuning.winner && result.complete) {
    findings.push_back(
        {"no-winner", Severity::fault,
         formatted("No configuration of {} that was tried gave a right answer.", tuning.benchmark),
         "Each one's reason is in the result. Start with the baseline's."});
  }
  if (highest_share > believable_share) {
    findings.push_back({"over-limit", Severity::warning,
                        formatted("A configuration of {} reaches {} of the measured limit.",
                                  tuning.benchmark, format_share(highest_share)),
                        "Its data may stay in a cache, or 'bytes' or "
                        "'flops' may count work that it does not need."});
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
