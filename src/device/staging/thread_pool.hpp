#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gpudyno {

/// Sleeping threads that help the caller with a job, if they wake before it is done.
class ThreadPool {
 public:
  /// The helpers may run on `threads`, and take no signals.
  ThreadPool(std::size_t helpers, const std::vector<int>& threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Calls work(0), while up to `helpers` others call it with 1, 2 and so on. `work` must take its
  /// items from a common pile until none is left. Rethrows the first exception. One job at a time.
  void run(std::size_t helpers, const std::function<void(std::size_t hand)>& work);

 private:
  void help();
  void take_part(std::size_t hand, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable all_back_;
  const std::function<void(std::size_t)>* work_ = nullptr;
  std::size_t wanted_ = 0;
  std::size_t joined_ = 0;
  std::size_t busy_ = 0;
  bool dismissed_ = false;
  std::exception_ptr error_;
  std::vector<std::jthread> helpers_;
};

}  // namespace gpudyno
