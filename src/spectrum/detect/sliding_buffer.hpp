#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "device/device.hpp"

namespace gpudyno::spectrum {

/// The latest items of an endless sequence, side by side in a device's memory.
class SlidingBuffer {
 public:
  /// At most `kept` items stay when at most `added` more come. There are at most `total` in all.
  SlidingBuffer(Device& device, Queue& queue, std::size_t item_bytes, std::size_t kept,
                std::size_t added, std::uint64_t total);

  /// The number of items so far.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  [[nodiscard]] std::byte* at(std::uint64_t item) const {
    return memory_.span().pointer<std::byte>() + (item - first_) * item_bytes_;
  }
  /// Returns the place for `count` more items. Those before `keep_from` may be forgotten.
  std::byte* extend(std::size_t count, std::uint64_t keep_from);

 private:
  Queue* queue_;
  std::size_t item_bytes_;
  std::size_t capacity_;
  Buffer memory_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

/// Scratch memory of a device, or pinned for it, that grows to the largest size asked for.
class ScratchBuffer {
 public:
  explicit ScratchBuffer(Device& device, bool on_host = false)
      : device_(&device), on_host_(on_host) {}

  /// The contents are undefined.
  template <typename T>
  std::span<T> take(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (bytes > memory_.bytes()) {
      memory_ = {};
      memory_ = on_host_ ? device_->allocate_pinned(bytes) : device_->allocate(bytes);
    }
    return {memory_.span().pointer<T>(), count};
  }

 private:
  Device* device_;
  bool on_host_;
  Buffer memory_;
};

}  // namespace gpudyno::spectrum
