#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno::offload {

/// A program's speed-up when `share` of its time becomes `gain` times as fast.
double amdahl_speed_up(double share, double gain);
/// The same for an endless gain. Empty if the share is all.
std::optional<double> amdahl_bound(double share);

/// The serial share, from 0 to 1, that fits these seconds by number of threads best. Empty without
/// the time of one thread and of more.
std::optional<double> fit_serial_share(const std::map<std::int64_t, double>& seconds);

/// One job of offload.threads.
struct Scaling {
  std::string job;
  std::int64_t threads = 0;  ///< The most that ran.
  double speed_up = 0;       ///< On those, over one.
  double serial_share = 0;
};

std::vector<Scaling> thread_scaling(const std::vector<const Measurement*>& cpu);

/// A sentence for each.
std::string describe_scaling(const std::vector<Scaling>& jobs);

}  // namespace gpudyno::offload
