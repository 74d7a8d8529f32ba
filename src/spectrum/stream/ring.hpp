#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace gpudyno::spectrum {

/// Hands out blocks 0, 1, 2... to several workers, and lets one consumer take them in order.
/// Block k lives in slot k % slots, so no worker runs further ahead than that.
class Ring {
 public:
  explicit Ring(std::size_t slots) : ready_(slots) {}

  /// Waits for a free slot. Nothing, once the ring is closed.
  std::optional<std::uint64_t> claim();
  void publish(std::uint64_t block);

  /// Whether the oldest block was published within that time.
  bool await_oldest(std::chrono::milliseconds patience);
  void release_oldest();
  void close();

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::condition_variable published_;
  std::vector<bool> ready_;
  std::uint64_t oldest_ = 0;
  std::uint64_t next_ = 0;
  bool closed_ = false;
};

}  // namespace gpudyno::spectrum
