#pragma once

#include <map>

#include "device/topology.hpp"
#include "machine/benchmarks/cores/scaler.hpp"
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

/// Declares what is timed from each core. It and its cases move the calling thread about.
class Visits {
 public:
  /// `window` is the bytes of one copy.
  Visits(Bench& bench, const Topology& topology, std::uint64_t window);

  /// Measure one benchmark's cases before declaring another's: they share the GPU's buffer.
  Case declare(const std::string& benchmark, HostMemory kind, const Core& core);

 private:
  NodeMemory& memory_near(const Core& core, HostMemory kind);
  Case upload(NodeMemory& memory, Span gpu);
  Case download(NodeMemory& memory);
  Case round_trip(NodeMemory& memory);
  /// Runs `before`, then downloads what should be `formula`.
  Case ending_on_host(NodeMemory& memory, Formula formula, const std::function<void()>& before);

  Bench* bench_;
  std::vector<Core> near_;
  bool tells_near_;
  std::unique_ptr<Device> host_;
  std::unique_ptr<Queue> host_queue_;
  SeededData host_data_;
  Scaler scaler_;
  Buffer incoming_;
  Buffer outgoing_;
  Buffer scratch_;
  std::map<std::pair<int, HostMemory>, NodeMemory> memories_;
  bool poisoning_ = false;
};

}  // namespace gpudyno
