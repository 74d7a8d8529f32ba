#pragma once

#include <memory>
#include <vector>

#include "measure/bench.hpp"

namespace gpudyno {

class StagingRing;

enum class Direction : std::uint8_t { upload, download };
enum class HostMemory : std::uint8_t { pinned, pageable };

HostBuffer allocate_on_host(Device& gpu, HostMemory kind, std::size_t bytes);

/// Memory on one device with a queue of its own, and the means to fill and check it there.
struct Endpoint {
  Endpoint(Device& device, Buffer buffer);

  std::unique_ptr<Queue> queue;
  SeededData data;
  Buffer memory;
};

/// Equal buffers on the host and on a GPU: `bytes` large, or halved until they fit.
class Route {
 public:
  Route(Device& host, Device& gpu, HostMemory kind, std::uint64_t bytes);

  [[nodiscard]] std::uint64_t capacity() const { return gpu_->memory.bytes(); }
  [[nodiscard]] Queue& queue() const { return *gpu_->queue; }

  /// Fills the source and poisons the destination.
  void reset(Direction direction, std::uint64_t bytes) const;
  /// `queue` is any of the GPU's.
  void start(Direction direction, std::uint64_t bytes, Queue& queue) const;
  /// As gpudyno::upload and download do it, which under OpenCL takes a ring of the route's own.
  void move_staged(Direction direction, std::uint64_t bytes, Queue& queue) const;
  [[nodiscard]] Check check(Direction direction, std::uint64_t bytes) const;

 private:
  std::unique_ptr<Endpoint> host_;
  std::unique_ptr<Endpoint> gpu_;
  Device* device_;
  mutable std::shared_ptr<StagingRing> ring_;
};

void reset_transfer(Endpoint& from, Endpoint& to, std::uint64_t bytes);
Check check_transfer(Endpoint& to, std::uint64_t bytes);

struct Leg {
  const Route* route;
  Direction direction;
};

/// All legs at once, each on its route's queue, until the last has ended. Adds the param `bytes`,
/// which is what each leg moves: as much as the smallest route holds.
Case simultaneous_case(Subject subject, const std::vector<Leg>& legs);

}  // namespace gpudyno
