#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "spectrum/detect/sliding_buffer.hpp"
#include "spectrum/fft/engine.hpp"

namespace gpudyno::spectrum {

/// One length as the engines see it. Of several inputs, each transform's follow one another, so
/// that integrating them sums their powers too.
struct StreamLane {
  StreamLane(const Options& options, std::size_t input_count);

  Setup setup;
  std::size_t inputs;
  std::size_t hop;        ///< In times.
  std::size_t integrate;  ///< Of each input.
};

/// A place to compute one block at a time: an engine for each lane, and a queue. Whoever uses it
/// holds `mutex` until finish().
class StreamContext {
 public:
  /// The lanes must outlive it.
  StreamContext(Device& device, std::span<const StreamLane> lanes);

  /// Made on first use.
  Engine& engine(std::size_t lane);
  /// From times that hold all inputs side by side, in the device's memory, to what the lane's
  /// engine takes. Valid until the next call.
  const std::byte* arrange(std::size_t lane, const std::byte* times, std::size_t transforms);
  [[nodiscard]] Stream stream() const { return queue_->native(); }
  void finish() { queue_->finish(); }

  std::mutex mutex;

 private:
  Device& device_;
  std::span<const StreamLane> lanes_;
  std::unique_ptr<Queue> queue_;
  std::vector<std::unique_ptr<Engine>> engines_;
  std::shared_ptr<Kernel> arrange_;
  ScratchBuffer arranged_;
};

}  // namespace gpudyno::spectrum
