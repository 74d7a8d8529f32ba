#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "device/device.hpp"
#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

/// A place to compute one block at a time: a plan for each lane, a queue, and on a GPU room for
/// the samples. Whoever uses it holds `mutex` from load() to finish().
class StreamContext {
 public:
  StreamContext(Device& device, std::vector<Options> lanes);

  /// Made on first use.
  Plan& plan(std::size_t lane);
  /// Returns the address at which plans find the samples. `room` is the most it will be given.
  const char* load(Span host_samples, std::size_t room);
  [[nodiscard]] Stream stream() const { return queue_->native(); }
  void finish() { queue_->finish(); }

  std::mutex mutex;

 private:
  Device& device_;
  std::vector<Options> lanes_;
  std::unique_ptr<Queue> queue_;
  std::vector<std::unique_ptr<Plan>> plans_;
  Buffer gpu_samples_;
};

}  // namespace gpudyno::spectrum
