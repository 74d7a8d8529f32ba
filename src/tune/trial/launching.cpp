// How a Workspace runs kernels on its data: a configuration's launches, and the reference.
#include <algorithm>
#include <numeric>

#include "core/format.hpp"
#include "core/units.hpp"
#include "tune/trial/workspace.hpp"

namespace gpudyno::tune {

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
  // Millions of tiny blocks take a GPU long. A CPU's driver compiles for each new block size.
  for (u64 threads = 256; block.empty() && grid.empty() && tools_->device().spec().gpu &&
                          threads > geometry.threads[0] && geometry.threads[0] < 32;
       --threads) {
    if (elements % threads == 0) geometry.threads[0] = threads;
  }
  if (grid.empty()) geometry.blocks[0] = ceil_div(elements, std::max<u64>(1, geometry.threads[0]));
  return geometry;
}

void Workspace::run_oracle(const Loaded& oracle, Guarded OperandSlot::* outputs) {
  const Bindings bindings = problem_->bindings(oracle.configuration, sizes_);
  for (OperandSlot& slot : slots_) {
    const Operand& operand = *slot.operand;
    if (!operand.is_output()) continue;
    if ((slot.*outputs).buffer.bytes() == 0) {
      slot.*outputs = allocate(problem_->reference.empty() ? operand.type : slot.answer.array.type,
                               operand.elements(bindings));
    }
    if (callables_ == nullptr) reset(slot, (slot.*outputs).array, 0);
  }
  if (callables_ != nullptr) {
    bind_reference();
    callables_->answer(output_spans(outputs));
  } else if (oracle.host_reference) {
    run_on_host(*oracle.host_reference, bindings, outputs);
  } else if (problem_->reference.empty()) {
    bind_launches(oracle, outputs)();
  } else {
    fill_symbols(oracle);
    bind_kernel(oracle, problem_->launches.size(), reference_geometry(bindings),
                problem_->reference_arguments(), outputs)();
  }
  tools_->queue().finish();
}

void Workspace::run_on_host(const HostReference& reference, const Bindings& bindings,
                            Guarded OperandSlot::* outputs) {
  Queue& queue = tools_->queue();
  std::vector<std::string> arguments;
  for (const OperandSlot& slot : slots_) {
    std::string& argument = arguments.emplace_back();
    if (slot.operand->role == Role::scalar) argument = scalar_bytes(slot, bindings);
    if (!slot.operand->is_buffer()) continue;
    // An output's poison goes with it, so that numbers which are left unwritten show.
    const Array& start = slot.operand->is_output() ? (slot.*outputs).array : slot.live.array;
    argument.resize(start.span.bytes);
    queue.download(argument.data(), start.span);
  }
  queue.finish();
  reference.call(arguments, bindings);
  for (const OperandSlot& slot : slots_) {
    if (slot.operand->is_output()) upload((slot.*outputs).array, arguments[&slot - slots_.data()]);
  }
}

void Workspace::compute_answers(const Loaded& oracle) {
  // Stored answers are kept in f64, which a baseline that stands in for them does not write.
  const bool direct = std::ranges::none_of(
      problem_->operands, [](const Operand& one) { return one.answer.has_value(); });
  const auto outputs = direct ? &OperandSlot::answer : &OperandSlot::live;
  run_oracle(oracle, outputs);
  for (const OperandSlot& slot : slots_) {
    if (direct || !slot.operand->is_output()) continue;
    unwritten_ += tools_->compare(slot.live.array, slot.live.array, {}).poisoned;
    tools_->convert(slot.answer.array, slot.live.array);
  }
}

std::function<void()> Workspace::bind(const Loaded& loaded) {
  return callables_ != nullptr ? bind_callable(loaded.configuration)
                               : bind_launches(loaded, &OperandSlot::live);
}

std::function<void()> Workspace::bind_launches(const Loaded& loaded,
                                               Guarded OperandSlot::* outputs) {
  const Bindings bindings = problem_->bindings(loaded.configuration, sizes_);
  fill_symbols(loaded);
  prepare_scratch(bindings);
  std::vector<std::function<void()>> launches;
  launches.reserve(problem_->launches.size());
  for (const LaunchStep& step : problem_->launches) {
    launches.push_back(
        bind_kernel(loaded, launches.size(), step.geometry(bindings), step.arguments, outputs));
  }
  return [launches] {
    for (const auto& launch : launches) launch();
  };
}

void Workspace::fill_symbols(const Loaded& loaded) {
  std::size_t symbols = 0;
  for (const OperandSlot& slot : slots_) {
    if (!slot.operand->fills_symbol) continue;
    const Span span = slot.live.array.span;
    const Span symbol = loaded.module->symbol(loaded.build.symbols.at(symbols++));
    if (symbol.bytes < span.bytes) {
      throw Error(Error::Kind::unsupported,
                  formatted("the symbol {} has {} bytes, and the problem gives it {}",
                            slot.operand->name, symbol.bytes, span.bytes));
    }
    tools_->queue().copy(symbol, span);
  }
}

/// Scratch is spoiled before every run, so nothing in it can last from one to the next.
void Workspace::prepare_scratch(const Bindings& bindings) {
  for (OperandSlot& slot : slots_) {
    const Operand& operand = *slot.operand;
    if (operand.role != Role::scratch) continue;
    const u64 elements = operand.elements(bindings);
    if (elements * operand.type.bytes() != slot.live.array.span.bytes) {
      tools_->queue().finish();
      slot.live = {};
      slot.live = allocate(operand.type, elements);
      watch_scratch(slot);
    }
    if (operand.contents.kind == Contents::Kind::value) {
      tools_->fill_value(slot.live.array, operand.element_of(operand.contents, bindings));
    } else {
      reset(slot, slot.live.array, 0);
    }
  }
}

void Workspace::watch_scratch(OperandSlot& slot) {
  if (bare_ || slot.live.buffer.bytes() == 0) return;
  const auto [before, after] = slot.live.bands();
  for (const Span band : {before, after}) tools_->queue().fill(band, input_guard);
  slot.band_hashes = tools_->hash({before, after});
}

std::string Workspace::scalar_bytes(const OperandSlot& slot, const Bindings& bindings) const {
  const Operand& operand = *slot.operand;
  std::string bytes = operand.element_of(operand.contents, bindings);
  if (const auto other = scalar_of(*problem_, &slot - slots_.data(), draw_)) {
    const u64 bits = bits_of_number(operand.type.format, *other);
    std::memcpy(bytes.data(), &bits, bytes.size());
  }
  return bytes;
}

std::function<void()> Workspace::bind_kernel(const Loaded& loaded, std::size_t kernel,
                                             const Geometry& geometry,
                                             const std::vector<std::size_t>& positions,
                                             Guarded OperandSlot::* outputs) {
  if (std::ranges::count(geometry.blocks, 0) + std::ranges::count(geometry.threads, 0) > 0) {
    throw Error(Error::Kind::unsupported, "its grid or block is empty; round up with ceil_div()");
  }
  const Bindings bindings = problem_->bindings(loaded.configuration, sizes_);
  std::vector<Argument> arguments;
  for (const std::size_t position : positions) {
    const OperandSlot& slot = slots_[position];
    const Operand& operand = *slot.operand;
    Argument& argument =
        arguments.emplace_back((operand.is_output() ? slot.*outputs : slot.live).array.span);
    if (operand.role == Role::local)
      argument.span.bytes = operand.elements(bindings) * operand.type.bytes();
    if (operand.role != Role::scalar) continue;
    const std::string bytes = scalar_bytes(slot, bindings);
    argument.scalar_bytes = bytes.size();
    std::memcpy(argument.scalar.data(), bytes.data(), bytes.size());
  }
  return [&queue = tools_->queue(),
          function = loaded.module->kernel(loaded.build.kernels.at(kernel).name), geometry,
          arguments] { queue.launch(*function, geometry, arguments); };
}

}  // namespace gpudyno::tune
