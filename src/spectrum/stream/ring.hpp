// Work that several threads do at once, and whose results one thread takes in order.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace gpudyno::spectrum {

/// Items 0, 1, 2... are claimed in order. Item k owns slot k % slots until it has been delivered,
/// so no worker runs further ahead than that.
struct OrderedWork {
  std::size_t workers = 1;
  std::size_t slots = 2;
  std::uint64_t items = ~std::uint64_t{0};
  /// On a worker's thread. What it throws reaches the caller when that item is due.
  std::function<void(std::size_t worker, std::uint64_t item)> prepare;
  /// On the caller's. Returns whether to go on.
  std::function<bool(std::uint64_t item)> deliver;
  /// On the caller's, every 50 ms while it waits.
  std::function<void()> wait;
  /// Optional. Before the workers are joined, to wake any that is blocked.
  std::function<void()> stop;
};

void run_in_order(const OrderedWork& work);

/// Several queues, in each of which the holders of 0, 1, 2... go one after another.
class Turns {
 public:
  explicit Turns(std::size_t queues) : next_(queues) {}

  void restart() { next_.assign(next_.size(), 0); }
  /// May be called again until the turn is passed.
  void await(std::size_t queue, std::uint64_t number);
  /// Awaits the turn first.
  void pass(std::size_t queue, std::uint64_t number);

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::vector<std::uint64_t> next_;
};

}  // namespace gpudyno::spectrum
