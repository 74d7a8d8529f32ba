#pragma once

#include <sched.h>

#include <utility>
#include <vector>

namespace gpudyno {

/// While it lives, the process's threads are each held to one core, in turn. On a busy host the
/// system would gather them on the few idle cores, where they take turns and never meet.
class SpreadThreads {
 public:
  SpreadThreads();
  ~SpreadThreads();
  SpreadThreads(const SpreadThreads&) = delete;
  SpreadThreads& operator=(const SpreadThreads&) = delete;

 private:
  std::vector<std::pair<pid_t, cpu_set_t>> before_;
};

}  // namespace gpudyno
