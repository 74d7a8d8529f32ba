// Streams a recording through the transforms. Each worker reads a block of one channel, uploads it
// and computes it, so with several at work the disk, the link and the device are all busy at once.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/units.hpp"
#include "device/device.hpp"
#include "spectrum/fft/drift.hpp"
#include "spectrum/formats/recording.hpp"

namespace gpudyno::spectrum {

/// Consecutive rows of one length. Of a band, only some of their bins.
struct RowBatch {
  std::size_t lane = 0;  ///< Its place in StreamJob::lanes.
  std::uint64_t first = 0;
  std::size_t count = 0;
  std::span<const float> spectra;
  std::span<const Spike> spikes;
  std::size_t first_bin = 0;

  [[nodiscard]] std::size_t bins() const { return spectra.size() / count; }
};

/// What remains to be done for a block on the calling thread, in the recording's order.
using Steps = std::vector<std::function<void()>>;

/// The first two are called from any thread and in any order, to do what they can at once. Rows
/// stay valid until their steps have run. `samples` may be empty.
struct Consumer {
  std::function<void(std::uint64_t first_sample, const Input&, Steps&)> samples;
  std::function<void(const RowBatch&, Steps&)> rows;
  /// On the calling thread, after each block and while it waits. May throw to stop the run.
  std::function<void(std::uint64_t samples_done)> tick;
};

struct StreamJob {
  std::vector<Options> lanes;  ///< One for each length.
  bool with_spectra = false;
  std::uint64_t first_sample = 0;
  std::uint64_t most_samples = 0;
  std::size_t threads = 1;
  std::size_t block_bytes = 0;  ///< Of samples; 0 suits the device.
  bool with_spikes = true;
  /// The rows of a telescope's coarse channels lie side by side, each in order of frequency.
  bool band = false;
  std::size_t channels = 1;
  /// For blocks and engines together. One worker runs even if it needs more.
  std::size_t memory = GiB;
};

/// A part of a file, with no more samples and channels than the job.
struct Stretch {
  std::uint64_t first_sample = 0;
  std::uint64_t samples = 0;
  std::size_t first_channel = 0;
  std::size_t channels = 1;
  /// If not empty, the rows of the one lane and channel go here, in the device's memory, and not to
  /// the consumer. They are de-chirped by `drift`.
  std::span<float> resident;
  Drift drift{.rates = 1};
};

class BlockPipeline {
 public:
  /// Checks the options, and takes the memory for the blocks.
  BlockPipeline(Recording& recording, Device& device, StreamJob job);
  ~BlockPipeline();
  BlockPipeline(const BlockPipeline&) = delete;
  BlockPipeline& operator=(const BlockPipeline&) = delete;

  /// Of the first lane.
  [[nodiscard]] double threshold() const;
  /// Returns the number of samples, which are fewer if it was interrupted.
  std::uint64_t run(const Consumer& consumer);
  std::uint64_t run(const Consumer& consumer, const Stretch& stretch);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpudyno::spectrum
