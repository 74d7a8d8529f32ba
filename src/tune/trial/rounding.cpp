// How a Harness tells coarse arithmetic from mistakes, where the problem states no tolerance.
// A configuration that meets the default gets no more room than that, here or in any trial.
#include <algorithm>
#include <cmath>

#include "tune/trial/harness.hpp"

namespace gpudyno::tune {

Check Harness::check_with_rounding(Evaluation& outcome, Workspace& workspace) {
  Check check = workspace.check(outcome.rounding.value_or(CoarseRounding()).share);
  const auto is_open = [&](const Operand& one) {
    return !one.is_output() || (has_default_tolerance(problem_, one) && !one.answer);
  };
  if (check.right() || !workspace.dissents() || !std::ranges::all_of(problem_.operands, is_open)) {
    return check;
  }
  const auto before_launch = [&] { announce_oracle(); };
  // A reference that works in 16 bits has errors of its own, as large as its answers' jitter.
  const bool coarse_reference = std::ranges::any_of(problem_.operands, [](const Operand& one) {
    return one.answer_type && one.type.is_real() && one.answer_type->format.bits == 16;
  });
  if (coarse_reference && !workspace.conditioned()) {
    workspace.condition(oracle(), {}, usual_, before_launch);
    check = workspace.check_outputs(outcome.rounding.value_or(CoarseRounding()).share);
  }
  if (check.right() || outcome.rounding) return check;

  CoarseRounding rounding{outcome.tensor_type == "tf32" ? tf32_share : 0};
  if (coarsest_format(problem_).bits == 16) {
    const double terms = workspace.count_terms(oracle(), before_launch);
    if (summing_share(problem_, terms) > 0) rounding = {summing_share(problem_, terms), terms};
  }
  if (rounding.share == 0) return check;
  if (!workspace.check_outputs(rounding.share).right()) return workspace.check_outputs();
  outcome.rounding = rounding;
  return workspace.check_outputs(rounding.share);
}

/// Sums of small whole numbers round in no order and no format, so there a missing term shows.
Response Harness::sum_exactly(const Loaded& loaded, const Params& sizes) {
  Staging staging = stage({TrialKind::first_check, {.pattern = Pattern::small_whole}, sizes});
  if (staging.answers.kind != Response::Kind::right)
    return {Response::Kind::unfit, staging.answers.detail};
  return face(staging, loaded, 0);
}

/// A long sum of terms of one sign outgrows them, and then stands still.
bool Harness::stalls(const CoarseRounding& rounding, Pattern pattern) const {
  using enum Pattern;
  return std::ldexp(rounding.terms, -coarsest_format(problem_).fraction_bits) > 0.5 &&
         std::ranges::count(std::array{positive, negative, high_offset, low_offset, rising, ties},
                            pattern) > 0;
}

std::optional<CoarseRounding> Harness::rounding_of(Configuration configuration) const {
  const auto found =
      std::ranges::find(order_->candidates, configuration, &Candidate::configuration);
  return found == order_->candidates.end() ? std::nullopt : found->rounding;
}

}  // namespace gpudyno::tune
