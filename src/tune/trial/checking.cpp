// How a Workspace tells right from wrong.
#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {
namespace {

Allowance allowance_for(const TuningProblem& problem, const ElementType& type, Bindings fixed,
                        double rms) {
  const Tolerance& tolerance = problem.tolerance;
  Allowance allowance{.atol = tolerance.atol.value_or(0), .rtol = tolerance.rtol.value_or(0)};
  if (!type.is_real()) {
    // Beside real outputs, whole ones are counts or indices, which no tolerance is meant for.
    const bool mixed = std::ranges::any_of(
        problem.operands, [](const Operand& one) { return one.is_output() && one.type.is_real(); });
    return mixed ? Allowance() : allowance;
  }
  if (!std::isfinite(rms)) rms = 0;
  if (tolerance.max_ulp || tolerance.atol || tolerance.rtol) {
    allowance.max_ulp = tolerance.max_ulp.value_or(0);
  } else {
    // Room for another order of summing, and none for a missing term.
    allowance.max_ulp = type.format.bits == 16 ? 4 : 1024;
    allowance.scale = rms;
  }
  fixed.emplace_back(rms);
  if (tolerance.scale) allowance.scale = std::abs(tolerance.scale->real(fixed));
  return allowance;
}

u64 bits_at(Queue& queue, const Array& array, u64 index) {
  u64 bits = 0;
  queue.download(&bits, array.span.part(index * array.type.part_bytes(), array.type.part_bytes()));
  queue.finish();
  return bits;
}

std::string spelled_number(const ElementType& type, u64 bits) {
  const NumberFormat format = type.format;
  const double number = number_of_bits(format, bits);
  if (type.is_real()) return formatted("{:.{}g}", number, format.bits == 64 ? 17 : 9);
  return number < 0 ? std::to_string(static_cast<i64>(bits | ~low_bits(format.bits)))
                    : std::to_string(bits);
}

}  // namespace

void Workspace::start_watching(std::size_t first) {
  std::vector<Span> spans;
  for (std::size_t i = first; i < watches_.size(); ++i) spans.push_back(watches_[i].span);
  for (const u64 hash : tools_->hash(spans)) watches_[first++].hash = hash;
}

std::string Workspace::find_breach() {
  std::vector<Span> spans(watches_.size());
  std::ranges::transform(watches_, spans.begin(), &Watch::span);
  const std::vector<u64> hashes = tools_->hash(spans);
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    if (hashes[i] == watches_[i].hash) continue;
    damaged_ = true;
    return watches_[i].breach;
  }
  return "";
}

void Workspace::adopt_answers() {
  const auto refuse_reference = [&](const std::string& cause) {
    if (problem_->reference.empty() || cause.empty()) return;
    refuse_input(formatted("{}: the reference {} is itself wrong: {}", problem_->reference_origin,
                           problem_->reference, cause));
  };
  refuse_reference(find_breach());
  nothing_finite_ = false;
  const std::size_t watched = watches_.size();
  for (Slot& slot : slots_) {
    if (!slot.operand->is_output()) continue;
    const Array& answer = slot.answer.array;
    const Comparison own = tools_->compare(answer, answer, {});
    if (own.poisoned > 0) {
      refuse_reference(formatted(
          "it left {} of the {} numbers of {} unwritten. It gets one thread an element unless "
          "[check] has a block and a grid; to leave some as they were, declare 'inout'",
          own.poisoned, answer.numbers(), slot.operand->name));
    }
    const double rms = std::sqrt(own.answer_squares / static_cast<double>(answer.numbers()));
    slot.allowance =
        allowance_for(*problem_, slot.operand->type, problem_->bindings(0, size_set_), rms);
    watches_.push_back({answer.span, "it wrote outside its buffers"});
  }
  start_watching(watched);
}

std::string Workspace::describe_error(const Slot& slot, const Comparison& comparison) {
  const Array& values = slot.live.array;
  const std::string place =
      formatted("{}[{}]", slot.operand->name, comparison.first_wrong / values.type.parts);
  if (comparison.poisoned == comparison.wrong) {
    return formatted("{} was never written, or is NaN ({} of {} numbers)", place, comparison.wrong,
                     values.numbers());
  }
  const u64 value = bits_at(tools_->queue(), values, comparison.first_wrong);
  const u64 answer = bits_at(tools_->queue(), slot.answer.array, comparison.first_wrong);
  // A byte is too often the poison by chance.
  const bool telling =
      !values.type.is_real() && values.type.format.bits > 8 && slot.initial.buffer.bytes() == 0;
  const auto is_poison = [&](u64 bits, std::uint8_t byte, int ignored_bits = 0) {
    return telling && (bits ^ low_bits(values.type.format.bits) / 0xff * byte) >> ignored_bits == 0;
  };
  if (is_poison(value, whole_poisons[0]) || is_poison(value, whole_poisons[1])) {
    return formatted("{} was never written ({} of {} numbers are wrong)", place, comparison.wrong,
                     values.numbers());
  }
  const int counted_bits = values.type.format.bits - 16;
  if (is_poison(value, whole_poisons[0], counted_bits) ||
      is_poison(value, whole_poisons[1], counted_bits)) {
    return formatted("{} seems to be added to; to start from zeros, declare it 'inout', with '= 0'",
                     place);
  }
  if (is_poison(answer, whole_poisons[0]) && !problem_->reference.empty()) {
    return formatted("the reference {} seems never to write {}", problem_->reference, place);
  }
  std::string text = formatted(
      "{} is {} and {} {} ({} of {} numbers are wrong", place, spelled_number(values.type, value),
      problem_->has_reference() ? "should be" : "the baseline has",
      spelled_number(slot.answer.array.type, answer), comparison.wrong, values.numbers());
  if (slot.allowance.max_ulp > 0 && comparison.max_ulp > slot.allowance.max_ulp) {
    text += formatted(", by up to {} ULP where {} is allowed", format_number(comparison.max_ulp),
                      slot.allowance.max_ulp);
  }
  return text + ")";
}

Check Workspace::check() {
  Check check{.fault = find_breach()};
  if (damaged_) return check;
  UlpTally tally;
  for (const Slot& slot : slots_) {
    if (!slot.operand->is_output()) continue;
    const Comparison comparison =
        tools_->compare(slot.live.array, slot.answer.array, slot.allowance);
    tally.merge({comparison.max_ulp, comparison.ulp_squares, slot.live.array.numbers()});
    if (comparison.wrong > 0 && check.right()) check.fault = describe_error(slot, comparison);
    // The error of what was written says nothing of what was not.
    if (comparison.wrong > 0 && comparison.max_ulp <= slot.allowance.max_ulp) return check;
  }
  if (nothing_finite_ && check.right()) return {.fault = nothing_finite_advice};
  check.error = tally.error();
  return check;
}

}  // namespace gpudyno::tune
