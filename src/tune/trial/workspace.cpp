// Making a Workspace's data, and launching on it. checking.cpp and strictness.cpp have the rest.
#include "tune/trial/workspace.hpp"

#include <algorithm>
#include <numeric>

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "tune/problem/files.hpp"
#include "tune/problem/whole_numbers.hpp"

namespace gpudyno::tune {
namespace {

constexpr std::size_t guard_bytes = 64 * KiB;
// What is read past an input is NaN, and shows. An output's guards differ, or a copy would not.
constexpr std::uint8_t input_guard = 0xff;
constexpr std::uint8_t output_guard = 0x9d;

}  // namespace

Workspace::Workspace(const TuningProblem& problem, std::size_t size_set, UtilityKernels& tools)
    : problem_(&problem), size_set_(size_set), tools_(&tools) {
  for (const Operand& operand : problem.operands) {
    Slot& slot = slots_.emplace_back(Slot{&operand});
    if (!operand.is_buffer()) continue;
    const u64 elements = operand.elements(problem.bindings(0, size_set));
    slot.live = allocate(operand.type, elements);
    if (!operand.is_output()) continue;
    slot.answer =
        allocate(problem.has_reference() ? widened(operand.type) : operand.type, elements);
    if (operand.contents.kind != Contents::Kind::poison)
      slot.initial = allocate(operand.type, elements);
  }
}

Workspace::Guarded Workspace::allocate(const ElementType& type, u64 elements) {
  const u64 bytes = elements * type.bytes();
  Buffer buffer = tools_->device().allocate(8 * ceil_div(bytes, 8) + 2 * guard_bytes);
  const Span inside = buffer.span().part(guard_bytes, bytes);
  return {std::move(buffer), {inside, type}};
}

u64 Workspace::footprint() const {
  u64 bytes = 0;
  for (const Slot& slot : slots_) bytes += slot.live.array.span.bytes;
  return bytes;
}

void Workspace::put(const Array& array, const Operand& operand, const Contents& contents,
                    u64 seed) {
  const Bindings bindings = problem_->bindings(0, size_set_);
  if (contents.kind == Contents::Kind::value) {
    Operand typed = operand;
    typed.type = array.type;
    tools_->fill_value(array, typed.element_of(contents, bindings));
    return;
  }
  if (contents.numbers) {
    const Datum pair = contents.numbers->evaluate(bindings);
    const Exact low = exact_of(pair.items().at(0));
    const Exact high = exact_of(pair.items().at(1));
    // The device draws through a double, which would leave the low bits of large integers empty.
    if (!array.type.is_real() && std::max(-low, high) > 0x1p32L) {
      upload(array, random_integers(low, high, array.numbers(), seed));
      return;
    }
    const auto first = static_cast<double>(low);
    const auto second = static_cast<double>(high);
    const bool normal = contents.kind == Contents::Kind::normal;
    tools_->fill_random(array, normal, first, normal ? second : second - first, seed);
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
  const Span whole = guarded.buffer.span();
  const std::size_t end = guard_bytes + guarded.array.span.bytes;
  watches_.push_back({whole.first(guard_bytes), "it wrote before the start of " + name});
  tools_->queue().fill(watches_.back().span, byte);
  watches_.push_back({whole.part(end, whole.bytes - end), "it wrote past the end of " + name});
  tools_->queue().fill(watches_.back().span, byte);
}

void Workspace::fill(u64 seed) {
  watches_.clear();
  damaged_ = false;
  for (const Slot& slot : slots_) {
    const Operand& operand = *slot.operand;
    if (!operand.is_buffer()) continue;
    const u64 own_seed = seed << 32 | static_cast<u64>(&slot - slots_.data());
    guard(slot.live, operand.name, operand.is_output() ? output_guard : input_guard);
    if (!operand.is_output()) {
      put(slot.live.array, operand, operand.contents, own_seed);
      watches_.push_back(
          {slot.live.array.span, formatted("it changed its input {}", operand.name)});
      continue;
    }
    guard(slot.answer, operand.name, output_guard);
    if (problem_->has_stored_answers()) put(slot.answer.array, operand, *operand.answer, own_seed);
    if (slot.initial.buffer.bytes() == 0) continue;
    put(slot.initial.array, operand, operand.contents, own_seed);
    watches_.push_back({slot.initial.array.span, "it wrote outside its buffers"});
  }
  start_watching(0);
}

Geometry Workspace::reference_geometry(const Bindings& bindings) const {
  u64 elements = 1;
  for (const Operand& operand : problem_->operands) {
    if (operand.is_output()) elements = std::max(elements, operand.elements(bindings));
  }
  const auto& [block, grid] = problem_->reference_shape;
  // Unless told otherwise there is no thread to spare, so a reference needs no test of its index.
  Geometry geometry{extents_of(grid, bindings), extents_of(block, bindings),
                    problem_->geometry(bindings).shared_bytes};
  if (block.empty()) geometry.threads[0] = grid.empty() ? std::gcd(elements, 256) : 256;
  if (grid.empty()) geometry.blocks[0] = ceil_div(elements, std::max<u64>(1, geometry.threads[0]));
  return geometry;
}

void Workspace::compute_answers(const Loaded& oracle) {
  for (const Slot& slot : slots_) {
    if (slot.operand->is_output()) reset(slot, slot.answer.array, 0);
  }
  const Bindings bindings = problem_->bindings(oracle.configuration, size_set_);
  if (problem_->reference.empty()) {
    bind(oracle, 0, problem_->geometry(bindings), &Slot::answer)();
  } else {
    bind(oracle, 1, reference_geometry(bindings), &Slot::answer)();
  }
  tools_->queue().finish();
}

std::function<void()> Workspace::bind(const Loaded& loaded) {
  return bind(loaded, 0, problem_->geometry(problem_->bindings(loaded.configuration, size_set_)),
              &Slot::live);
}

std::function<void()> Workspace::bind(const Loaded& loaded, std::size_t kernel,
                                      const Geometry& geometry, Guarded Slot::* outputs) {
  if (std::ranges::count(geometry.blocks, 0) + std::ranges::count(geometry.threads, 0) > 0) {
    throw Error(Error::Kind::unsupported, "its grid or block is empty; round up with ceil_div()");
  }
  const Bindings bindings = problem_->bindings(loaded.configuration, size_set_);
  Queue& queue = tools_->queue();
  std::vector<Argument> arguments;
  std::size_t symbols = 0;
  for (const Slot& slot : slots_) {
    const Operand& operand = *slot.operand;
    const Span span = (operand.is_output() ? slot.*outputs : slot.live).array.span;
    if (operand.fills_symbol) {
      const Span symbol = loaded.module->symbol(loaded.build.symbols.at(symbols++));
      if (symbol.bytes < span.bytes) {
        throw Error(Error::Kind::unsupported,
                    formatted("the symbol {} has {} bytes, and the problem gives it {}",
                              operand.name, symbol.bytes, span.bytes));
      }
      queue.copy(symbol, span);
    }
    if (operand.role == Role::symbol) continue;
    Argument& argument = arguments.emplace_back(span);
    if (operand.role == Role::local)
      argument.span.bytes = operand.elements(bindings) * operand.type.bytes();
    if (operand.role != Role::scalar) continue;
    const std::string bytes = operand.element_of(operand.contents, bindings);
    argument.scalar_bytes = bytes.size();
    std::memcpy(argument.scalar.data(), bytes.data(), bytes.size());
  }
  return [&queue, function = loaded.module->kernel(loaded.build.kernels.at(kernel).name), geometry,
          arguments] { queue.launch(*function, geometry, arguments); };
}

int Workspace::poison_patterns() const {
  const bool whole_numbers = std::ranges::any_of(problem_->operands, [](const Operand& operand) {
    return operand.is_output() && operand.contents.kind == Contents::Kind::poison &&
           !operand.type.is_real();
  });
  return whole_numbers ? 2 : 1;
}

void Workspace::reset(const Slot& slot, const Array& array, int pattern) {
  if (slot.initial.buffer.bytes() > 0) {
    tools_->convert(array, slot.initial.array);
    return;
  }
  tools_->queue().fill(array.span, array.type.is_real() ? 0xff : whole_poisons.at(pattern));
}

void Workspace::reset(int pattern) {
  for (const Slot& slot : slots_) {
    if (slot.operand->is_output()) reset(slot, slot.live.array, pattern);
  }
}

}  // namespace gpudyno::tune
