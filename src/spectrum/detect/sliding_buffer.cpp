#include "spectrum/detect/sliding_buffer.hpp"

#include <algorithm>

namespace gpudyno::spectrum {

SlidingBuffer::SlidingBuffer(Backend& backend, std::size_t item_bytes, std::size_t kept,
                             std::size_t added, std::uint64_t total)
    : backend_(&backend),
      item_bytes_(item_bytes),
      // With a quarter to spare, each item is moved a few times at most.
      capacity_(std::min(kept + kept / 4 + added, total)),
      memory_(backend.allocate(capacity_ * item_bytes)) {}

std::byte* SlidingBuffer::extend(std::size_t count, std::uint64_t keep_from) {
  if (end_ + count - first_ > capacity_) {
    if (end_ + count - keep_from > capacity_)
      throw Error(Error::Kind::failure, "a sweep has outgrown the memory that it planned for");
    // In pieces that do not overlap their new places.
    const std::uint64_t shift = keep_from - first_;
    for (std::uint64_t item = keep_from; item < end_; item += shift) {
      backend_->copy(at(item - shift), at(item), std::min(shift, end_ - item) * item_bytes_);
    }
    first_ = keep_from;
  }
  end_ += count;
  return at(end_ - count);
}

}  // namespace gpudyno::spectrum
