#include "spectrum/detect/sliding_buffer.hpp"
#include "gpudyno/error.hpp"

#include <algorithm>

namespace gpudyno::spectrum {

SlidingBuffer::SlidingBuffer(Device& device, Queue& queue, std::size_t item_bytes, std::size_t kept,
                             std::size_t added, std::uint64_t total)
    : queue_(&queue),
      item_bytes_(item_bytes),
      // With a quarter to spare, each item is moved a few times at most.
      capacity_(std::min(kept + kept / 4 + added, total)),
      memory_(device.allocate(std::max<std::size_t>(capacity_ * item_bytes, 1))) {}

std::byte* SlidingBuffer::extend(std::size_t count, std::uint64_t keep_from) {
  if (end_ + count - first_ > capacity_) {
    if (end_ + count - keep_from > capacity_)
      throw Error(Error::Kind::failure, "a sweep has outgrown the memory that it planned for");
    // In pieces that do not overlap their new places.
    const std::uint64_t shift = keep_from - first_;
    for (std::uint64_t item = keep_from; item < end_; item += shift) {
      const std::size_t bytes = std::min(shift, end_ - item) * item_bytes_;
      queue_->copy({at(item - shift), 0, bytes}, {at(item), 0, bytes});
    }
    first_ = keep_from;
  }
  end_ += count;
  return at(end_ - count);
}

}  // namespace gpudyno::spectrum
