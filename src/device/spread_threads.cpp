#include "device/spread_threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "device/topology.hpp"

namespace gpudyno {

SpreadThreads::SpreadThreads() {
  const std::vector<int> allowed = thread_affinity();
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const pid_t thread = std::stoi(entry.path().filename());
    cpu_set_t cores{};
    // The caller stays free, and so do the threads that it starts.
    if (thread == syscall(SYS_gettid) || sched_getaffinity(thread, sizeof cores, &cores) != 0)
      continue;
    before_.emplace_back(thread, cores);
    CPU_ZERO(&cores);
    CPU_SET(allowed[before_.size() % allowed.size()], &cores);
    sched_setaffinity(thread, sizeof cores, &cores);
  }
}

SpreadThreads::~SpreadThreads() {
  for (const auto& [thread, cores] : before_) sched_setaffinity(thread, sizeof cores, &cores);
}

}  // namespace gpudyno
