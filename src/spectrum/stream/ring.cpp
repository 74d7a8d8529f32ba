#include "spectrum/stream/ring.hpp"

namespace gpudyno::spectrum {

std::optional<std::uint64_t> Ring::claim() {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return closed_ || next_ - oldest_ < ready_.size(); });
  return closed_ ? std::nullopt : std::optional(next_++);
}

void Ring::publish(std::uint64_t block) {
  const std::lock_guard lock(mutex_);
  ready_[block % ready_.size()] = true;
  if (block == oldest_) published_.notify_one();
}

bool Ring::await_oldest(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return published_.wait_for(lock, patience,
                             [&]() -> bool { return ready_[oldest_ % ready_.size()]; });
}

void Ring::release_oldest() {
  const std::lock_guard lock(mutex_);
  ready_[oldest_++ % ready_.size()] = false;
  freed_.notify_one();
}

void Ring::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  freed_.notify_all();
}

}  // namespace gpudyno::spectrum
