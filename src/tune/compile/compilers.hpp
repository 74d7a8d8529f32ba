#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "tune/compile/build.hpp"

namespace gpudyno::tune {

/// Compiles in worker processes, each watched by a thread of its own, through a cache on disk.
/// Threads of one process would wait for each other inside the compiler.
class Compilers {
 public:
  /// `folder` holds the builds of one set of sources, for one compiler and device.
  Compilers(Spec device, std::filesystem::path folder);
  /// Waits for what is being compiled, and drops what has not begun.
  ~Compilers();
  Compilers(const Compilers&) = delete;
  Compilers& operator=(const Compilers&) = delete;

  [[nodiscard]] std::size_t width() const { return width_; }

  /// A compile error is in the Build. What would spoil every build is thrown by get().
  std::shared_future<Build> start(const Recipe& recipe);

 private:
  struct Order {
    Recipe recipe;
    std::string file;
    std::promise<Build> build;
  };

  void serve_orders();

  Spec device_;
  std::filesystem::path folder_;
  std::size_t width_;
  std::map<std::string, std::shared_future<Build>> started_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Order> orders_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

/// The binary of a build in the cache.
std::string read_binary(const Build& build);

}  // namespace gpudyno::tune
