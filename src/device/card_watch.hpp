#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "core/sensors.hpp"
#include "device/nvml.hpp"

namespace gpudyno {

/// What we are doing to a card. An idle link drops to generation 1, so it counts only in traffic.
/// A capped clock counts only in arithmetic, which is all that it excuses.
enum class Load : std::uint8_t { none, work, traffic, arithmetic };

/// Reads one card's sensors on a thread of its own, for as long as it is under load.
class CardWatch {
 public:
  /// Make it before a context of ours is on the card: in a container process ids mean nothing, so
  /// others are known only by their count.
  explicit CardWatch(NvmlCard card);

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
  void sample_what_changes_slowly();

  NvmlCard card_;
  Counters at_start_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Load load_ = Load::none;
  Sensors sensors_;
  int others_under_load_ = 0;
  std::vector<Reading> recent_;
  std::jthread thread_;
};

}  // namespace gpudyno
