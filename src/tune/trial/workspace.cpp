// Making a Workspace's data. Its header names the files with the rest.
#include "tune/trial/workspace.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/whole_numbers.hpp"
#include "tune/referee/plan.hpp"

namespace gpudyno::tune {
namespace {

constexpr std::size_t guard_bytes = 64 * KiB;

/// The device draws through a double, which would leave the low bits of large integers empty.
bool is_drawn_on_host(const ElementType& type, const Distribution& numbers) {
  return !type.is_real() && std::max(-numbers.offset, numbers.offset + numbers.spread) > 0x1p32;
}

}  // namespace

Workspace::Workspace(const TuningProblem& problem, Bindings sizes, UtilityKernels& tools,
                     Callables* callables, bool bare)
    : problem_(&problem),
      sizes_(std::move(sizes)),
      tools_(&tools),
      callables_(callables),
      bare_(bare) {
  for (const Operand& operand : problem.operands) {
    OperandSlot& slot = slots_.emplace_back(OperandSlot{&operand});
    if (!operand.is_buffer()) continue;
    const u64 elements = operand.elements(problem.data_bindings(sizes_));
    slot.live = allocate(operand.type, elements);
    if (!operand.is_output()) continue;
    if (operand.contents.kind != Contents::Kind::poison)
      slot.initial = allocate(operand.type, elements);
    const bool wide = !problem.reference.empty() || operand.answer;
    if (!bare)
      slot.answer = allocate(
          wide ? operand.answer_type.value_or(widened(operand.type)) : operand.type, elements);
  }
}

Workspace::Guarded Workspace::allocate(const ElementType& type, u64 elements) {
  const u64 bytes = elements * type.bytes();
  Buffer buffer =
      tools_->device().allocate(bare_ ? bytes : 8 * ceil_div(bytes, 8) + 2 * guard_bytes);
  const Span inside = buffer.span().part(bare_ ? 0 : guard_bytes, bytes);
  return {std::move(buffer), {inside, type}};
}

std::array<Span, 2> Workspace::Guarded::bands() const {
  const Span whole = buffer.span();
  const std::size_t end = guard_bytes + array.span.bytes;
  return {whole.first(guard_bytes), whole.part(end, whole.bytes - end)};
}

u64 Workspace::footprint() const {
  u64 bytes = 0;
  for (const OperandSlot& slot : slots_) bytes += slot.live.array.span.bytes;
  return bytes;
}

void Workspace::put_random(const Array& array, const Distribution& numbers) {
  if (!is_drawn_on_host(array.type, numbers)) {
    tools_->fill_random(array, numbers);
    return;
  }
  const ExactNumber low = numbers.offset;
  upload(array, random_integers(low, low + numbers.spread, array.numbers(), numbers.seed));
}

void Workspace::put(const Array& array, const Operand& operand, const Contents& contents,
                    u64 seed) {
  const Bindings bindings = problem_->data_bindings(sizes_);
  if (contents.kind == Contents::Kind::value) {
    Operand typed = operand;
    typed.type = array.type;
    tools_->fill_value(array, typed.element_of(contents, bindings));
    return;
  }
  if (contents.kind == Contents::Kind::formula) {
    upload(array, evaluate_array(*contents.numbers, array.type, operand.elements(bindings)));
    return;
  }
  if (contents.kind == Contents::Kind::uniform) {
    const Datum pair = contents.numbers->evaluate(bindings);
    upload(array, random_integers(exact_of(pair.items().at(0)), exact_of(pair.items().at(1)),
                                  array.numbers(), seed));
    return;
  }
  std::string bytes;
  try {
    bytes = read_array(contents, operand, array.type, bindings);
  } catch (const Error& error) {
    refuse_input(formatted(
        "{}: {}", &contents == &operand.contents ? operand.origin : problem_->reference_origin,
        error.what()));
  }
  upload(array, bytes);
}

void Workspace::upload(const Array& array, const std::string& bytes) {
  tools_->queue().upload(array.span, bytes.data());
  tools_->queue().finish();
}

void Workspace::guard(const Guarded& guarded, const std::string& name, std::uint8_t byte) {
  const auto [before, after] = guarded.bands();
  watches_.push_back({before, "it wrote before the start of " + name});
  watches_.push_back({after, "it wrote past the end of " + name});
  for (const Span band : {before, after}) tools_->queue().fill(band, byte);
}

void Workspace::put_inputs(const Draw& draw) {
  draw_ = draw;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    OperandSlot& slot = slots_[i];
    const Operand& operand = *slot.operand;
    const Array& array = slot.input();
    if (array.span.bytes == 0) continue;
    const std::optional<Filling> filling = filling_of(*problem_, i, sizes_, draw);
    if (callables_ != nullptr && put_given(i, filling)) continue;
    // A double would also round the ends of a stated range of large integers.
    const bool exact_range = filling && domain_of(operand) == Domain::stated &&
                             is_drawn_on_host(array.type, filling->numbers);
    if (!filling || exact_range) {
      if (!slot.holds_own) put(array, operand, operand.contents, draw.seed << 32 | i);
      slot.holds_own = !filling;
      continue;
    }
    slot.holds_own = false;
    put_random(array, filling->numbers);
    if (filling->rare) tools_->sprinkle(array, *filling->rare, filling->rare->numbers);
  }
  set_redrawn(true);
}

void Workspace::set_redrawn(bool redrawn) {
  for (std::size_t i = 0; draw_.redraw != Redraw::none && i < slots_.size(); ++i) {
    const std::optional<Filling> filling = filling_of(*problem_, i, sizes_, draw_);
    if (!filling || !filling->redraw || is_drawn_on_host(slots_[i].operand->type, filling->numbers))
      continue;
    tools_->sprinkle(slots_[i].input(), *filling->redraw,
                     redrawn ? filling->redraw->numbers : filling->numbers);
  }
}

void Workspace::fill(const Draw& draw) {
  watches_.clear();
  for (OperandSlot& slot : slots_) {
    const Operand& operand = *slot.operand;
    slot.holds_own = slot.holds_own && !damaged_;
    slot.slack = {};
    if (operand.role == Role::scratch) watch_scratch(slot);
    if (!operand.is_buffer()) continue;
    guard(slot.live, operand.name, operand.is_output() ? output_guard : input_guard);
    if (operand.is_output()) guard(slot.answer, operand.name, output_guard);
    if (slot.input().span.bytes == 0) continue;
    watches_.push_back({slot.input().span, operand.is_output()
                                               ? "it wrote outside its buffers"
                                               : "it changed its input " + operand.name});
  }
  damaged_ = conditioned_ = uncollected_ = false;
  unwritten_ = 0;
  put_inputs(draw);
  start_watching(0);
}

bool Workspace::is_stored(const OperandSlot& slot) const {
  return slot.operand->answer && draw_.pattern == Pattern::declared &&
         draw_.redraw == Redraw::none && (draw_.seed == 1 || !has_random_input(*problem_)) &&
         problem_->size_params(sizes_) == problem_->size_params();
}

bool Workspace::knows_answers() const {
  return std::ranges::all_of(slots_, [&](const OperandSlot& slot) {
    return !slot.operand->is_output() || is_stored(slot);
  });
}

int Workspace::poison_patterns() const {
  if (callables_ != nullptr) return 1;
  const bool whole_numbers = std::ranges::any_of(problem_->operands, [](const Operand& operand) {
    return operand.is_output() && operand.contents.kind == Contents::Kind::poison &&
           !operand.type.is_real();
  });
  return whole_numbers ? 2 : 1;
}

void Workspace::reset(const OperandSlot& slot, const Array& array, int pattern) {
  if (slot.initial.buffer.bytes() > 0) {
    tools_->convert(array, slot.initial.array);
    return;
  }
  tools_->queue().fill(array.span, array.type.is_real() ? 0xff : whole_poisons.at(pattern));
}

void Workspace::reset(int pattern) {
  for (const OperandSlot& slot : slots_) {
    if (slot.operand->is_output()) reset(slot, slot.live.array, pattern);
  }
}

}  // namespace gpudyno::tune
