// How a Workspace tells right from wrong.
#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {
namespace {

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
  std::ranges::transform(watches_, spans.begin(), &WatchedSpan::span);
  const std::vector<u64> hashes = tools_->hash(spans);
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    if (hashes[i] == watches_[i].hash) continue;
    damaged_ = true;
    return watches_[i].breach;
  }
  for (const OperandSlot& slot : slots_) {
    if (slot.band_hashes.empty()) continue;
    const auto [before, after] = slot.live.bands();
    if (tools_->hash({before, after}) == slot.band_hashes) continue;
    damaged_ = true;
    return "it wrote outside its scratch array " + slot.operand->name;
  }
  return "";
}

std::string Workspace::adopt_answers() {
  std::string doubt = find_breach();
  nothing_finite_ = false;
  const std::size_t watched = watches_.size();
  for (OperandSlot& slot : slots_) {
    const Operand& operand = *slot.operand;
    if (!operand.is_output()) continue;
    const Array& answer = slot.answer.array;
    if (is_stored(slot)) put(answer, operand, *operand.answer, 0);
    const NumberTally own = tools_->compare(answer, answer, {});
    if (own.poisoned + unwritten_ > 0 && doubt.empty()) {
      doubt = formatted("it left {} of the {} numbers of {} unwritten",
                        std::max(own.poisoned, unwritten_), answer.numbers(), operand.name);
    }
    const double rms = std::sqrt(own.answer_squares / static_cast<double>(answer.numbers()));
    slot.allowance = stated_allowance(*problem_, operand, sizes_, rms);
    watches_.push_back({answer.span, "it wrote outside its buffers"});
  }
  start_watching(watched);
  return doubt;
}

std::string Workspace::describe_error(const OperandSlot& slot, const NumberTally& comparison) {
  const Array& values = slot.live.array;
  const std::string place =
      formatted("{}[{}]", slot.operand->name, comparison.first_wrong / values.type.parts);
  dissents_ = false;
  if (comparison.poisoned == comparison.wrong) {
    // Whatever a callable or the reference has returned before is poison by now.
    return formatted("{} was never written, or is NaN{} ({} of {} numbers)", place,
                     problem_->python ? ", or is remembered from an earlier call" : "",
                     comparison.wrong, values.numbers());
  }
  const u64 value = bits_at(tools_->queue(), values, comparison.first_wrong);
  const u64 answer = bits_at(tools_->queue(), slot.answer.array, comparison.first_wrong);
  // A byte is too often the poison by chance.
  const bool telling = !problem_->python && !values.type.is_real() && values.type.format.bits > 8 &&
                       slot.initial.buffer.bytes() == 0;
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
  dissents_ = true;
  const bool sure = !problem_->reference.empty() || is_stored(slot);
  std::string text =
      formatted("{} is {} and {} {} ({} of {} numbers are wrong", place,
                spelled_number(values.type, value), sure ? "should be" : "the baseline has",
                spelled_number(slot.answer.array.type, answer), comparison.wrong, values.numbers());
  if (slot.allowance.max_ulp > 0 && comparison.max_ulp > slot.allowance.max_ulp) {
    text += formatted(", by up to {} ULP where {} is allowed", format_number(comparison.max_ulp),
                      format_number(slot.allowance.max_ulp));
  }
  return text + ")";
}

std::string Workspace::fitting_tolerance() {
  double most = 0;
  for (const OperandSlot& slot : slots_) {
    const Operand& operand = *slot.operand;
    if (!operand.is_output()) continue;
    const NumberTally seen = tools_->compare(slot.live.array, slot.answer.array, slot.allowance);
    if (seen.wrong == 0) continue;
    // No rounding explains a NaN, or an error of a quarter of the answer.
    const double fitting = std::exp2(std::ceil(std::log2(1.5 * seen.max_ulp)));
    if (!operand.type.is_real() || !has_default_tolerance(*problem_, operand) ||
        std::ldexp(seen.max_ulp, -operand.type.format.fraction_bits) > 0.25 ||
        count_wrong(slot, {.max_ulp = fitting, .scale = slot.allowance.scale}) > 0) {
      return "";
    }
    most = std::max(most, fitting);
  }
  if (most == 0) return "";
  if (problem_->python) return formatted("; if that is only rounding, pass max_ulp={:.0f}", most);
  return formatted("; if that is only rounding, write under [check]: max_ulp = {:.0f}{}", most,
                   problem_->tolerance.scale ? "" : " and scale = \"rms\"");
}

Check Workspace::check(double share) {
  collect();
  Check check{.fault = find_breach()};
  if (damaged_ && problem_->python && check.fault.starts_with("it changed")) {
    check.fault += "; if it is meant to, name that in 'in_place'";
  }
  return damaged_ ? check : check_outputs(share);
}

Check Workspace::check_outputs(double share) {
  collect();
  dissents_ = false;
  if (!result_fault_.text.empty()) return {.fault = result_fault_.text};
  Check check;
  UlpTally tally;
  for (const OperandSlot& slot : slots_) {
    if (!slot.operand->is_output()) continue;
    Allowance allowance = slot.allowance;
    if (slot.operand->type.is_real()) {
      allowance.max_ulp =
          std::max(allowance.max_ulp, std::ldexp(share, slot.operand->type.format.fraction_bits));
    }
    const NumberTally comparison =
        tools_->compare(slot.live.array, slot.answer.array, allowance, slot.slack.span());
    tally.merge({comparison.max_ulp, comparison.ulp_squares, slot.live.array.numbers()});
    if (comparison.wrong > 0 && check.right()) check.fault = describe_error(slot, comparison);
    if (check.right() && comparison.distances > slot.allowance.total.value_or(HUGE_VAL)) {
      dissents_ = true;
      check.fault =
          formatted("the differences of {} from its answer sum to {}, where {} is allowed",
                    slot.operand->name, format_number(comparison.distances), *slot.allowance.total);
    }
    // The error of what was written says nothing of what was not.
    if (comparison.wrong > 0 && comparison.max_ulp <= allowance.max_ulp) return check;
  }
  if (nothing_finite_ && check.right()) return {.fault = nothing_finite_advice};
  check.error = tally.error();
  return check;
}

}  // namespace gpudyno::tune
