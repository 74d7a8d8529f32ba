#pragma once

#include <vector>

#include "device/device.hpp"
#include "spectrum/stream/ring.hpp"

namespace gpudyno::spectrum {

/// The sums so far of rows that are too long to hold, for each channel, in the device's memory.
class OpenRows {
 public:
  /// `lengths` has a 0 for each lane that needs none.
  OpenRows(Device& device, std::size_t channels, const std::vector<std::size_t>& lengths);

  void restart();
  [[nodiscard]] double* totals(std::size_t channel, std::size_t lane) const {
    return memory_.span().pointer<double>() + channel * starts_.back() + starts_[lane];
  }

  /// A channel's blocks add to its sums in order, so that these do not depend on the threads.
  Turns turns;

 private:
  Device& device_;
  std::vector<std::size_t> starts_{0};
  Buffer memory_;
};

}  // namespace gpudyno::spectrum
