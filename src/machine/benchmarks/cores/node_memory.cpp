#include "machine/benchmarks/cores/node_memory.hpp"

#include "machine/benchmarks/sizes.hpp"

namespace gpudyno {

NodeMemory::NodeMemory(Device& gpu, SeededData& host, HostMemory kind, std::uint64_t window,
                       std::uint64_t bytes)
    : memory_(halve_until_it_fits(
          bytes, window,
          [&](std::uint64_t tried) { return allocate_on_host(gpu, kind, 2 * tried); })),
      window_(window) {
  do {
    host.fill(source(), seed);
    host.poison(destination());
    advance();
  } while (at_ != 0);
}

}  // namespace gpudyno
