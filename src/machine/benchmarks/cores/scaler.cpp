#include "machine/benchmarks/cores/scaler.hpp"

#include "machine/benchmarks/memory/kernels.hpp"

namespace gpudyno {

Scaler::Scaler(Device& gpu)
    : spec_(gpu.spec()), kernel_(gpu.load(memory_program())->kernel("stream_scale")) {}

void Scaler::scale(Queue& queue, Span out, Span in, float scalar) const {
  constexpr std::size_t threads = 128;
  const std::uint64_t count = in.bytes / sizeof(float);
  queue.launch(*kernel_, cover(spec_, count, threads, 4 * threads), {out, in, in, scalar, count});
}

}  // namespace gpudyno
