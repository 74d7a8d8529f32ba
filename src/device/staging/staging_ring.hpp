#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "core/units.hpp"
#include "device/device.hpp"
#include "device/staging/copy_ways.hpp"
#include "device/staging/thread_pool.hpp"

namespace gpudyno {

/// Below this, waking threads costs more than it gains over the driver's own copy.
inline constexpr std::size_t least_staged_bytes = 8 * MiB;

struct RingShape {
  std::size_t most_hands = 16;
  std::size_t largest_chunk = 2 * MiB;
  std::size_t smallest_chunk = 512 * KiB;
  std::size_t trial_bytes = 64 * MiB;
};

/// Moves pageable memory through pinned slots near a GPU. Each thread has two slots, and fills or
/// empties one while the other is on the link. A copy is complete when its call returns; calls from
/// several threads take turns.
class StagingRing {
 public:
  explicit StagingRing(Device& gpu, RingShape shape = {});

  void upload(Span to, const void* from);
  void download(void* to, Span from);

 private:
  struct Slot {
    char* memory = nullptr;
    std::shared_ptr<Queue> queue;
  };
  class Pile;
  using Carry = std::function<void(const CopyWay& way, Pile& pile, Slot* first, Slot* second)>;

  void share_out(CopyWays& ways, std::size_t total, const Carry& carry);

  RingShape shape_;
  CopyWays ways_up_;
  CopyWays ways_down_;
  HostBuffer pinned_;
  std::vector<Slot> slots_;
  std::unique_ptr<ThreadPool> pool_;
  std::mutex turn_;
};

}  // namespace gpudyno
