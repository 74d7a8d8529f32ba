// Brings one channel's samples into a device's memory, in order, while the caller works on them.
#pragma once

#include <functional>
#include <vector>

#include "device/staging/staging_lane.hpp"
#include "spectrum/stream/clipping.hpp"
#include "spectrum/stream/non_finite.hpp"
#include "spectrum/stream/pipeline.hpp"

namespace gpudyno::spectrum {

/// Samples in the device's memory, and what was seen of them on their way.
struct FedBlock {
  Input input;
  NonFinite non_finite;
  Clipping clipping;
};

/// Of a search on the CPU. A core reads about four times as fast as it searches at one rate.
inline std::size_t reading_cores(std::size_t cores) { return std::min(cores, most_copiers) / 5; }

class SampleFeed {
 public:
  /// All three must outlive it.
  SampleFeed(Recording& recording, Device& device, const StreamJob& job, bool counts_clipping);

  /// Calls `take` for each block until the samples end or the user interrupts, and `wait` every
  /// 50 ms while none is ready. Once only.
  void run(const std::function<void(const FedBlock&)>& take, const std::function<void()>& wait);

 private:
  void read_block(std::size_t thread, std::uint64_t number);
  std::size_t read(FedBlock& block, std::uint64_t first, std::size_t count, char* into);

  Recording& recording_;
  const StreamJob& job_;
  bool counts_clipping_;
  std::size_t sample_bytes_;
  std::size_t block_samples_ = 0;
  std::uint64_t blocks_ = 0;
  std::size_t threads_ = 1;
  std::vector<FedBlock> slots_;
  Buffer memory_;
  HostBuffer pinned_;
  std::vector<StagingLane> lanes_;  // One a thread; none on the CPU.
};

}  // namespace gpudyno::spectrum
