// How a Workspace tells right from wrong.
#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {
namespace {

Allowance allowance_for(const Tolerance& tolerance, const ElementType& type, Bindings sizes,
                        double rms) {
  Allowance allowance{.atol = tolerance.atol.value_or(0), .rtol = tolerance.rtol.value_or(0)};
  if (!type.is_real()) return allowance;
  if (!std::isfinite(rms)) rms = 0;
  if (tolerance.max_ulp || tolerance.atol || tolerance.rtol) {
    allowance.max_ulp = tolerance.max_ulp.value_or(0);
  } else {
    // Room for another order of summing, and none for a missing term.
    allowance.max_ulp = type.format.bits == 16 ? 4 : 1024;
    allowance.scale = rms;
  }
  sizes.emplace_back(rms);
  if (tolerance.scale) allowance.scale = std::abs(tolerance.scale->real(sizes));
  return allowance;
}

std::string spelled_number(Queue& queue, const Array& array, u64 index) {
  const NumberFormat format = array.type.format;
  u64 bits = 0;
  queue.download(&bits, array.span.part(index * array.type.part_bytes(), array.type.part_bytes()));
  queue.finish();
  const double number = number_of_bits(format, bits);
  if (array.type.is_real()) return formatted("{:.{}g}", number, format.bits == 64 ? 17 : 9);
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
        allowance_for(problem_->tolerance, slot.operand->type, problem_->size_sets[size_set_], rms);
    watches_.push_back({answer.span, "it wrote outside its buffers"});
  }
  start_watching(watched);
}

void Workspace::require_strict_check() {
  // A baseline that does harm is about to be found wrong, and its answers with it.
  if (damaged_) return;
  for (const bool zeros : {true, false}) {
    const std::string idle = zeros ? "wrote only zeros to" : "never touched";
    std::string passed;
    bool all_pass = true;
    for (const Slot& slot : slots_) {
      if (!slot.operand->is_output()) continue;
      reset(slot, slot.live.array, 0);
      if (zeros) tools_->queue().fill(slot.live.array.span, 0);
      const Comparison idler = tools_->compare(slot.live.array, slot.answer.array, slot.allowance);
      // Whole numbers that the baseline never wrote are found by the second poison.
      const bool passes = idler.wrong == 0 && (zeros || slot.initial.buffer.bytes() > 0);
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

std::string Workspace::describe_error(const Slot& slot, const Comparison& comparison) {
  const Array& values = slot.live.array;
  const std::string place =
      formatted("{}[{}]", slot.operand->name, comparison.first_wrong / values.type.parts);
  if (comparison.poisoned == comparison.wrong) {
    return formatted("{} was never written, or is NaN ({} of {} numbers)", place, comparison.wrong,
                     values.numbers());
  }
  std::string text =
      formatted("{} is {} and {} {} ({} of {} numbers are wrong", place,
                spelled_number(tools_->queue(), values, comparison.first_wrong),
                problem_->has_reference() ? "should be" : "the baseline has",
                spelled_number(tools_->queue(), slot.answer.array, comparison.first_wrong),
                comparison.wrong, values.numbers());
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
  check.error = tally.error();
  return check;
}

}  // namespace gpudyno::tune
