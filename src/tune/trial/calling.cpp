// How a Workspace runs Python callables, which return arrays of their own and choose their streams.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {

/// The user's data decides how long a kernel takes, so new data differs from it only in places.
bool Workspace::put_given(std::size_t operand, const std::optional<Filling>& filling) {
  const bool patterned =
      draw_.pattern != Pattern::declared && draw_.operand.value_or(operand) == operand;
  if (filling && (patterned || draw_.redraw != Redraw::none)) return false;
  const Array& array = slots_[operand].input();
  const bool first =
      draw_.seed == Draw().seed || problem_->size_params(sizes_) != problem_->size_params();
  callables_->give(sizes_, operand, first, array.span);
  if (filling && !first) {
    const auto places = static_cast<u64>(std::cbrt(static_cast<double>(array.numbers())));
    tools_->sprinkle(array, {filling->numbers, std::max<u64>(1, places)}, filling->numbers);
  }
  return true;
}

std::vector<Span> Workspace::output_spans(Guarded OperandSlot::* outputs) const {
  std::vector<Span> spans(slots_.size());
  std::ranges::transform(slots_, spans.begin(), [&](const OperandSlot& slot) {
    return slot.operand->is_output() ? (slot.*outputs).array.span : Span();
  });
  return spans;
}

std::function<void()> Workspace::bind_callable(Configuration configuration) {
  std::vector<Span> arrays(slots_.size());
  std::ranges::transform(slots_, arrays.begin(),
                         [](const OperandSlot& slot) { return slot.live.array.span; });
  uncollected_ = false;
  callables_->bind(sizes_, configuration, arrays);
  return [this] {
    callables_->call();
    uncollected_ = true;
  };
}

std::function<void()> Workspace::bind_reference() {
  std::vector<Span> arrays(slots_.size());
  std::ranges::transform(slots_, arrays.begin(),
                         [](const OperandSlot& slot) { return slot.input().span; });
  uncollected_ = false;
  callables_->bind(sizes_, std::nullopt, arrays);
  return [this] { callables_->call(); };
}

void Workspace::collect() {
  if (!std::exchange(uncollected_, false)) return;
  callables_->settle();
  result_fault_ = callables_->collect(output_spans(&OperandSlot::live));
}

/// A stream that does not wait for ours meets spoiled inputs, which are put right only behind the
/// gate. One that ours does not wait for has not written the outputs when they are copied.
void Workspace::launch_hemmed_in(const Loaded& loaded, bool delayed) {
  Queue& queue = tools_->queue();
  const auto launch = bind(loaded);
  if (delayed) callables_->delay_other_streams();
  reset(0);
  std::vector<std::pair<const OperandSlot*, Buffer>> copies;
  for (const OperandSlot& slot : slots_) {
    if (slot.input().span.bytes == 0) continue;
    const Span live = slot.live.array.span;
    queue.copy(copies.emplace_back(&slot, tools_->device().allocate(live.bytes)).second.span(),
               live);
    queue.fill(live, slot.operand->type.is_real() ? input_guard : 0);
  }
  queue.finish();
  const auto hemmed = [&] {
    for (const auto& [slot, copy] : copies) queue.copy(slot->live.array.span, copy.span());
    launch();
    for (const auto& [slot, copy] : copies) {
      if (slot->operand->is_output()) queue.copy(copy.span(), slot->live.array.span);
    }
    uncollected_ = false;
    result_fault_ = callables_->collect(output_spans(&OperandSlot::live));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  queue.time(hemmed, Gate::closed);
  callables_->settle();
  for (const auto& [slot, copy] : copies) {
    if (slot->operand->is_output()) queue.copy(slot->live.array.span, copy.span());
  }
  queue.finish();
}

}  // namespace gpudyno::tune
