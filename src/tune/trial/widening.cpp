// How a Workspace makes room for right kernels in the referee's trials.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/format.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {

Span Workspace::slack_of(OperandSlot& slot) {
  if (slot.slack.bytes() == 0) {
    slot.slack = tools_->device().allocate(slot.live.array.numbers() * sizeof(double));
    tools_->queue().fill(slot.slack.span(), 0);
  }
  return slot.slack.span();
}

Response Workspace::widen_for(const Trial& trial, const std::vector<UsualAnswer>& usual) {
  const bool own_data = trial.draw.pattern == Pattern::declared && trial.sizes.empty();
  bool some_finite = false;
  bool newly_infinite = false;
  for (OperandSlot& slot : slots_) {
    const Operand& operand = *slot.operand;
    if (!operand.is_output()) continue;
    const UsualAnswer& known = usual.at(&slot - slots_.data());
    const Array& answer = slot.answer.array;
    const NumberTally seen =
        tools_->compare(answer, answer, {.largest = largest_answer(operand.type)});
    const AnswerSize size{std::sqrt(seen.answer_squares / static_cast<double>(answer.numbers())),
                          seen.answer_peak};
    some_finite = some_finite || seen.left_out < answer.numbers();
    const bool grown =
        seen.left_out > 0 && known.all_finite && known.size.peak < largest_answer(operand.type);
    newly_infinite = newly_infinite || grown;
    // Sums in f16 are no fault, and on the way to such answers they overflow.
    const double room = std::max(largest_answer(element_type("f16")), 4 * known.size.peak);
    if (!own_data && operand.type.is_real() && has_f16(*problem_) && (size.peak > room || grown)) {
      return {Response::Kind::unfit, "the right answer is too large for sums in f16"};
    }
    const bool own_scale = trial.kind == TrialKind::own_scale && !known.weakness.empty();
    Trial held = trial;
    if (trial.kind == TrialKind::own_scale && !own_scale) held.kind = TrialKind::repeats;
    slot.allowance = trial_allowance(*problem_, operand, held, size, known.size);
    if (own_scale && operand.role == Role::inout) {
      tools_->raise_slack(slack_of(slot), slot.initial.array, answer,
                          gross_share(*problem_, operand, known.size));
    }
  }
  // Beside a baseline's NaNs, even its finite numbers may be what an overflow left.
  if (!some_finite || (newly_infinite && problem_->reference.empty())) {
    return {Response::Kind::unfit, problem_->reference.empty()
                                       ? "the baseline's answer is not finite"
                                       : "the right answer is not finite"};
  }
  return {newly_infinite ? Response::Kind::broken : Response::Kind::right};
}

bool Workspace::keeps_start(const Loaded& oracle) {
  const Draw draw = draw_;
  put_inputs({.seed = draw.seed});
  run_oracle(oracle, &OperandSlot::spare);
  put_inputs(draw);
  const OperandSlot& slot = slots_.at(draw.operand.value());
  const NumberTally own = tools_->compare(slot.answer.array, slot.answer.array, {});
  // Every start has moved by 1 or more; far less than that is the order of a sum.
  const Allowance same{.atol = 0.25 + 1e-6 * own.answer_peak};
  return tools_->compare(slot.spare.array, slot.answer.array, same).wrong ==
         slot.answer.array.numbers();
}

double Workspace::count_terms(const Loaded& oracle, const std::function<void()>& before_launch) {
  if (terms_) return *terms_;
  constexpr int exponent = 100;  // Of a scale at which every number has the same ULP.
  double terms = 1;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Array& input = slots_[i].input();
    const std::optional<Filling> filling = filling_of(*problem_, i, sizes_, {Pattern::eightfold});
    if (!filling || !input.type.is_real()) continue;
    before_launch();
    const Distribution top{.offset = filling->numbers.offset + filling->numbers.spread};
    tools_->sprinkle(input, {top, 1}, top);
    slots_[i].holds_own = false;
    run_oracle(oracle, &OperandSlot::spare);
    put_inputs(draw_);
    for (const OperandSlot& slot : slots_) {
      if (!slot.operand->is_output()) continue;
      const Array& moved = slot.spare.array;
      const NumberTally change =
          tools_->compare(moved, slot.answer.array, {.scale = std::ldexp(1, exponent)});
      const double sum = std::ldexp(change.distances, moved.type.format.fraction_bits - exponent);
      // So many answers share the change about equally.
      const double reached = change.ulp_squares > 0 ? sum * sum / change.ulp_squares : 1;
      terms = std::max(terms, reached * static_cast<double>(input.numbers()) /
                                  static_cast<double>(moved.numbers()));
    }
  }
  return terms_.emplace(terms);
}

void Workspace::allow_for_spare(const Trial& trial, const std::vector<UsualAnswer>& usual) {
  const bool tied = trial.draw.pattern == Pattern::zeros || trial.draw.pattern == Pattern::ties;
  for (OperandSlot& slot : slots_) {
    if (!slot.operand->is_output()) continue;
    const AnswerSize size = usual.at(&slot - slots_.data()).size;
    tools_->raise_slack(slack_of(slot), slot.spare.array, slot.answer.array,
                        conditioning_factor(*problem_, *slot.operand, trial, size));
    // Equals have more orders than a few runs can try, so an output that jumps with their order
    // need only be finite.
    if (tied && tools_->compare(slot.spare.array, slot.answer.array, slot.allowance).wrong > 0) {
      slot.allowance.atol = std::numeric_limits<float>::max();
    }
  }
}

void Workspace::condition(const Loaded& oracle, const Trial& trial,
                          const std::vector<UsualAnswer>& usual,
                          const std::function<void()>& before_launch) {
  conditioned_ = true;
  const auto fill_bands = [&](std::uint8_t byte) {
    for (const OperandSlot& slot : slots_) {
      if (!slot.operand->is_buffer() || slot.operand->is_output()) continue;
      for (const Span band : slot.live.bands()) tools_->queue().fill(band, byte);
    }
  };
  const auto is_nudged = [&](const OperandSlot& slot) {
    return slot.input().span.bytes > 0 && slot.operand->type.is_real() &&
           slot.operand->contents.kind != Contents::Kind::given &&
           (trial.kind != TrialKind::own_scale || !slot.operand->is_output());
  };
  // In opposite pairs, so that a number near a threshold crosses it in one of the two.
  const int runs = std::ranges::any_of(slots_, is_nudged) ? 8 : 1;
  fill_bands(0x3c);
  for (int run = 0; run < runs; ++run) {
    before_launch();
    const double sign = run % 2 == 0 ? 1 : -1;
    for (OperandSlot& slot : slots_) {
      if (!is_nudged(slot)) continue;
      tools_->nudge(slot.input(), sign * nudge_of(slot.operand->type.format),
                    u64(run / 2 + 1) << 48 | (&slot - slots_.data()));
      slot.holds_own = false;
    }
    run_oracle(oracle, &OperandSlot::spare);
    allow_for_spare(trial, usual);
    put_inputs(draw_);
  }
  fill_bands(input_guard);
  if (trial.kind != TrialKind::other_data) return;
  // Where answers are chaotic, as the sines of huge numbers are, a few stay put by chance.
  for (OperandSlot& slot : slots_) {
    if (!slot.operand->is_output() || !slot.operand->type.is_real()) continue;
    const Array& answer = slot.answer.array;
    const NumberTally moved =
        tools_->compare(slot.spare.array, answer, {.largest = slot.allowance.largest});
    slot.allowance.atol += 4 * moved.distances / static_cast<double>(answer.numbers());
  }
}

}  // namespace gpudyno::tune
