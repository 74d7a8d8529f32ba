#pragma once

#include <mutex>

#include "machine/run/run.hpp"
#include "machine/run/schedule.hpp"
#include "machine/run/watch.hpp"

namespace gpudyno {

/// Takes a host's devices through their groups in workers, and turns each fault into a record.
class HostRun {
 public:
  /// Gets the number of groups that are done, on all devices.
  using ShowStep = std::function<void(std::size_t done, const std::string& label)>;

  /// All three must outlive it.
  HostRun(Result& result, const RunRequest& request, Supervisor& supervisor, ShowStep show);

  /// Adds to the Result.
  void measure(const Phase& phase);
  std::vector<Measurement> measure_again(const Lane& lane);

 private:
  class LaneRun;

  Result* result_;
  const RunRequest* request_;
  Supervisor* supervisor_;
  ShowStep show_;
  std::vector<Spec> gpus_;
  std::mutex mutex_;  ///< For the Result, the watch and the progress.
  Watch watch_;
  std::size_t done_ = 0;
  std::map<std::size_t, int> hangs_;  ///< By device.
};

}  // namespace gpudyno
