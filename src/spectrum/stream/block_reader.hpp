// Brings a recording's blocks into a device's memory, for several threads at once.
#pragma once

#include <optional>
#include <string>

#include "device/staging/staging_lane.hpp"
#include "spectrum/stream/blocks.hpp"
#include "spectrum/stream/pipeline.hpp"
#include "spectrum/stream/ring.hpp"

namespace gpudyno::spectrum {

/// Of a file, on a GPU. A thread waits for the link once in a block, so a block has many chunks.
inline constexpr std::size_t gpu_block_bytes = 8 * staging_chunk;

/// One thread's place for a block, and on a GPU its way there.
struct BlockMemory {
  Buffer samples;
  std::optional<StagingLane> upload;
};

class BlockReader {
 public:
  /// All four must outlive it.
  BlockReader(Recording& recording, const Blocks& blocks, const Stretch& stretch,
              const Consumer& consumer)
      : recording_(recording),
        blocks_(blocks),
        stretch_(stretch),
        consumer_(consumer),
        time_bytes_(recording.time_bytes()) {}

  /// Returns how many times there were. Of a pipe, it waits for every earlier block to be read.
  std::size_t read(std::uint64_t block, std::size_t channel, BlockMemory& memory, Steps& steps);

 private:
  struct Place {
    std::uint64_t block;
    std::size_t channel;
    Steps& steps;
  };

  std::size_t read_piece(const Place& place, std::size_t offset, std::size_t count, char* into);

  Recording& recording_;
  const Blocks& blocks_;
  const Stretch& stretch_;
  const Consumer& consumer_;
  std::size_t time_bytes_;
  // A pipe gives nothing twice, so what a block reads beyond its own is carried over to the next.
  Turns pipe_turns_{1};
  std::string carried_;
  std::string to_carry_;
};

}  // namespace gpudyno::spectrum
