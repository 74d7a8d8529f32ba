#pragma once

#include <cstddef>
#include <cstdint>

#include "spectrum/detect/backend.hpp"

namespace gpudyno::spectrum {

/// The latest items of an endless sequence, side by side in a device's memory.
class SlidingBuffer {
 public:
  /// At most `kept` items stay when at most `added` more come. There are at most `total` in all.
  SlidingBuffer(Backend& backend, std::size_t item_bytes, std::size_t kept, std::size_t added,
                std::uint64_t total);

  /// The number of items so far.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  [[nodiscard]] std::byte* at(std::uint64_t item) const {
    return static_cast<std::byte*>(memory_.get()) + (item - first_) * item_bytes_;
  }
  /// Returns the place for `count` more items. Those before `keep_from` may be forgotten.
  std::byte* extend(std::size_t count, std::uint64_t keep_from);

 private:
  Backend* backend_;
  std::size_t item_bytes_;
  std::size_t capacity_;
  Handle<void*> memory_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

/// Scratch memory on a device that grows to the largest size asked for.
class ScratchBuffer {
 public:
  explicit ScratchBuffer(Backend& backend) : backend_(&backend) {}

  /// The contents are undefined.
  template <typename T>
  std::span<T> take(std::size_t count) {
    if (count * sizeof(T) > bytes_) {
      memory_.reset();
      bytes_ = count * sizeof(T);
      memory_ = backend_->allocate(bytes_);
    }
    return {static_cast<T*>(memory_.get()), count};
  }

 private:
  Backend* backend_;
  Handle<void*> memory_;
  std::size_t bytes_ = 0;
};

}  // namespace gpudyno::spectrum
