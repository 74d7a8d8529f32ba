#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/units.hpp"
#include "device/device.hpp"
#include "device/staging/staging_lane.hpp"
#include "device/staging/thread_pool.hpp"

namespace gpudyno {

/// Below this, waking threads costs more than it gains over the driver's own copy.
inline constexpr std::size_t least_staged_bytes = 8 * MiB;

struct RingShape {
  std::size_t most_threads = most_copiers;
  std::size_t largest_chunk = staging_chunk;
  std::size_t smallest_chunk = 512 * KiB;
};

/// Moves pageable memory through pinned memory near a GPU, on a lane for each thread. A copy is
/// complete when its call returns; calls from several threads take turns.
class StagingRing {
 public:
  explicit StagingRing(Device& gpu, RingShape shape = {});

  void upload(Span to, const void* from);
  void download(void* to, Span from);

 private:
  class Pile;

  void share_out(Span gpu, const std::function<void(Pile&, StagingLane&)>& carry);

  RingShape shape_;
  HostBuffer pinned_;
  std::vector<StagingLane> lanes_;
  std::unique_ptr<ThreadPool> pool_;
  std::mutex turn_;
};

}  // namespace gpudyno
