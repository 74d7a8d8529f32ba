#pragma once

#include "machine/benchmarks/transfer/route.hpp"

namespace gpudyno {

/// Host memory on the NUMA node of the thread that makes it. It is handed out a window at a time,
/// round and round, so that a copy does not find its data in a core's cache.
class NodeMemory {
 public:
  static constexpr u32 seed = 6;

  /// Has up to `bytes` of sources, and as much of destinations. `host` fills them.
  NodeMemory(Device& gpu, SeededData& host, HostMemory kind, std::uint64_t window,
             std::uint64_t bytes);

  void advance() { at_ = (at_ + window_) % (memory_.bytes() / 2); }
  /// Holds the seeded array.
  [[nodiscard]] Span source() const { return memory_.span().part(at_, window_); }
  [[nodiscard]] Span destination() const {
    return memory_.span().part(memory_.bytes() / 2 + at_, window_);
  }

 private:
  HostBuffer memory_;
  std::uint64_t window_;
  std::uint64_t at_ = 0;
};

}  // namespace gpudyno
