#include "device/staging/thread_pool.hpp"

#include <csignal>
#include <system_error>
#include <utility>

#include "device/topology.hpp"

namespace gpudyno {

ThreadPool::ThreadPool(std::size_t helpers, const std::vector<int>& threads) {
  helpers_.reserve(helpers);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    while (helpers_.size() < helpers) {
      helpers_.emplace_back([this, threads] {
        set_thread_affinity(threads);
        help();
      });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer helpers will do
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  dismissed_ = true;
  called_.notify_all();
}

void ThreadPool::run(std::size_t helpers, const std::function<void(std::size_t)>& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  wanted_ = helpers;
  joined_ = 0;
  take_part(0, lock);
  all_back_.wait(lock, [&] { return busy_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::help() {
  std::unique_lock lock(mutex_);
  while (true) {
    called_.wait(lock, [&] { return dismissed_ || joined_ < wanted_; });
    if (dismissed_) return;
    take_part(++joined_, lock);
    if (busy_ == 0) all_back_.notify_one();
  }
}

void ThreadPool::take_part(std::size_t hand, std::unique_lock<std::mutex>& lock) {
  ++busy_;
  // Waking a thread costs the waker microseconds, so each wakes only two.
  const std::size_t to_wake = std::min<std::size_t>(2, wanted_ - joined_);
  lock.unlock();
  for (std::size_t i = 0; i < to_wake; ++i) called_.notify_one();
  std::exception_ptr error;
  try {
    (*work_)(hand);
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  if (!error_) error_ = error;
  wanted_ = joined_;
  --busy_;
}

}  // namespace gpudyno
