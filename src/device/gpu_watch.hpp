#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "core/sensors.hpp"
#include "device/nvml.hpp"
#include "device/xids.hpp"

namespace gpudyno {

/// Reads one GPU's sensors on a thread of its own, for as long as it is under load.
class GpuWatch {
 public:
  /// Make it before a context of ours is on the GPU: in a container process ids mean nothing, so
  /// others are known only by their count.
  GpuWatch(NvmlGpu gpu, std::string pci_address);

  void set_load(Load load);
  /// All that was seen so far.
  Sensors sensors();
  /// The mean since the last call.
  Reading take_reading();

 private:
  struct Counters {
    std::optional<std::uint64_t> corrected;
    std::optional<std::uint64_t> uncorrected;
    std::optional<std::uint64_t> replays;
  };

  [[nodiscard]] Counters read_counters() const;
  void follow(const std::stop_token& stop);
  void sample(double seconds);
  void sample_links();
  void sample_what_changes_slowly();

  NvmlGpu gpu_;
  std::string pci_address_;  ///< Empty where the hops would be no evidence.
  Counters at_start_;
  XidListener xids_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Load load_ = Load::none;
  Sensors sensors_;
  int others_under_load_ = 0;
  std::vector<Reading> recent_;
  std::jthread thread_;
};

}  // namespace gpudyno
