// Whether a Workspace's check could tell a kernel that does nothing from a right one.
#include <algorithm>

#include "core/format.hpp"
#include "gpudyno/error.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {

void Workspace::require_strict_check() {
  // A baseline that does harm is about to be found wrong, and its answers with it.
  if (damaged_) return;
  for (const bool zeros : {true, false}) {
    const std::string idle = zeros ? "wrote only zeros to" : "never touched";
    std::string passed;
    bool all_pass = true;
    for (const OperandSlot& slot : slots_) {
      if (!slot.operand->is_output()) continue;
      reset(slot, slot.live.array, 0);
      if (zeros) tools_->queue().fill(slot.live.array.span, 0);
      const NumberTally idler = tools_->compare(slot.live.array, slot.answer.array, slot.allowance);
      // Whole numbers that the baseline never wrote are found by the second poison.
      const bool passes = idler.wrong == 0 &&
                          idler.distances <= slot.allowance.total.value_or(HUGE_VAL) &&
                          (zeros || slot.initial.buffer.bytes() > 0);
      all_pass = all_pass && passes;
      passed = slot.operand->name;
      if (!passes || idler.max_ulp <= 0.5) continue;
      refuse_input(
          formatted("{}: the tolerance is so loose that a kernel which {} {} would pass; "
                    "tighten it, or make the data larger",
                    problem_->tolerance.origin, idle, passed));
    }
    if (!all_pass) continue;
    refuse_input(
        formatted("{}: by the {}'s answer, a kernel which {} {} would pass; look at its "
                  "arguments and its data",
                  problem_->arguments_origin, problem_->has_reference() ? "reference" : "baseline",
                  idle, passed));
  }
}

u64 Workspace::count_wrong(const OperandSlot& slot, const Allowance& allowance) {
  return tools_->compare(slot.live.array, slot.answer.array, allowance).wrong;
}

u64 Workspace::count_unseen(const OperandSlot& slot) {
  const u64 differing = count_wrong(slot, {.max_ulp = 0.5});
  const u64 seen = count_wrong(slot, slot.allowance);
  const u64 unseen = differing - std::min(differing, seen);
  if (2 * unseen > differing) return unseen;
  // A few pass by chance, and many more then fail narrowly. Not so where a mask of huge values has
  // set the scale.
  constexpr u64 widening = 16;
  Allowance wider = slot.allowance;
  wider.max_ulp *= widening;
  wider.atol *= widening;
  return unseen >= widening && unseen > seen - count_wrong(slot, wider) ? unseen : 0;
}

std::vector<UsualAnswer> Workspace::survey() {
  std::vector<UsualAnswer> usual(slots_.size());
  if (damaged_) return usual;
  nothing_finite_ = true;
  for (const OperandSlot& slot : slots_) {
    if (!slot.operand->is_output()) continue;
    UsualAnswer& own = usual[&slot - slots_.data()];
    const Array& values = slot.live.array;
    const auto describe = [&](u64 count, const char* fault) {
      if (count == 0) return;
      own.weakness = formatted("{} of the {} numbers of {} {}", count, values.numbers(),
                               slot.operand->name, fault);
    };
    const double largest = values.type.is_real() ? largest_number(values.type.format) : 0;
    const NumberTally seen =
        tools_->compare(slot.answer.array, slot.answer.array, {.largest = largest});
    own.size = {std::sqrt(seen.answer_squares / static_cast<double>(values.numbers())),
                seen.answer_peak};
    own.all_finite = seen.left_out == 0;
    nothing_finite_ = nothing_finite_ && seen.left_out == values.numbers();
    if (!values.type.is_real() || slot.allowance.total) continue;
    tools_->queue().fill(values.span, 0);
    describe(count_unseen(slot), "would pass if they were zero, though they are not");
    if (slot.initial.buffer.bytes() == 0) continue;
    reset(slot, values, 0);
    describe(count_unseen(slot), "change so little that they would pass unchanged");
  }
  if (nothing_finite_ && problem_->has_reference()) {
    refuse_input(formatted("{}: by the reference's answer, {}", problem_->arguments_origin,
                           problem_->python
                               ? "all of the output is NaN or infinite, which checks nothing"
                               : nothing_finite_advice));
  }
  return usual;
}

}  // namespace gpudyno::tune
