#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "core/json_fwd.hpp"
#include "tune/compile/build.hpp"

namespace gpudyno::tune {

/// Compiles in worker processes, each watched by a thread of its own, through a cache on disk.
/// Threads of one process would wait for each other inside the compiler.
class Compilers {
 public:
  /// `folder` holds the builds of one set of sources, for one compiler and device.
  Compilers(Spec device, std::filesystem::path folder, const std::optional<PythonSetting>& python);
  /// Waits for what is being compiled, and drops what has not begun.
  ~Compilers();
  Compilers(const Compilers&) = delete;
  Compilers& operator=(const Compilers&) = delete;

  [[nodiscard]] std::size_t width() const { return width_; }

  /// A compile error is in the Build. What would spoil every build is thrown by get().
  std::shared_future<Build> start(const Recipe& recipe);
  /// Has a Python worker call a configuration once, so that its library's own cache gets the build.
  std::shared_future<Build> warm_up(const Json& trial_order);

 private:
  struct Order {
    std::string request;  ///< As JSON.
    std::promise<Build> build;
  };

  void place(Order order);
  void widen_for(double build_seconds);
  void serve_orders();

  Spec device_;
  std::filesystem::path folder_;
  std::vector<std::string> python_worker_;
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
