#include "spectrum/stream/ring.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <optional>
#include <thread>

#include "core/handle.hpp"

namespace gpudyno::spectrum {
namespace {

class Ring {
 public:
  explicit Ring(const OrderedWork& work) : items_(work.items), ready_(work.slots) {}

  /// Waits for a free slot. Nothing, once the ring is closed.
  std::optional<std::uint64_t> claim() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return next_ >= items_ || next_ - oldest_ < ready_.size(); });
    return next_ >= items_ ? std::nullopt : std::optional(next_++);
  }

  void publish(std::uint64_t item, const std::exception_ptr& error) {
    const std::lock_guard lock(mutex_);
    ready_[item % ready_.size()] = error;
    if (item == oldest_) published_.notify_one();
  }

  /// Whether the oldest item was published within that time. Throws its error.
  bool await_oldest(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    const std::optional<std::exception_ptr>& oldest = ready_[oldest_ % ready_.size()];
    if (!published_.wait_for(lock, patience, [&] { return oldest.has_value(); })) return false;
    if (*oldest) std::rethrow_exception(*oldest);
    return true;
  }

  void release_oldest() {
    const std::lock_guard lock(mutex_);
    ready_[oldest_++ % ready_.size()].reset();
    freed_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    items_ = 0;
    freed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::condition_variable published_;
  std::uint64_t items_;
  std::vector<std::optional<std::exception_ptr>> ready_;
  std::uint64_t oldest_ = 0;
  std::uint64_t next_ = 0;
};

void serve_ring(const OrderedWork& work, Ring& ring, std::size_t worker) {
  while (const std::optional<std::uint64_t> item = ring.claim()) {
    std::exception_ptr error;
    try {
      work.prepare(worker, *item);
    } catch (...) {
      error = std::current_exception();
      ring.close();
    }
    ring.publish(*item, error);
  }
}

}  // namespace

void run_in_order(const OrderedWork& work) {
  Ring ring(work);
  std::vector<std::jthread> threads;
  // Runs before the threads are joined, however this function is left.
  const Handle<Ring*> closer(&ring, [&](Ring* open) {
    open->close();
    if (work.stop) work.stop();
  });
  for (std::size_t i = 0; i < std::min<std::uint64_t>(work.workers, work.items); ++i)
    threads.emplace_back(serve_ring, std::cref(work), std::ref(ring), i);
  for (std::uint64_t item = 0; item < work.items; ++item) {
    while (!ring.await_oldest(std::chrono::milliseconds(50))) work.wait();
    if (!work.deliver(item)) return;
    ring.release_oldest();
  }
}

void Turns::await(std::size_t queue, std::uint64_t number) {
  std::unique_lock lock(mutex_);
  passed_.wait(lock, [&] { return next_[queue] == number; });
}

void Turns::pass(std::size_t queue, std::uint64_t number) {
  await(queue, number);
  const std::lock_guard lock(mutex_);
  ++next_[queue];
  passed_.notify_all();
}

}  // namespace gpudyno::spectrum
