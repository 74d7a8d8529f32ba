// Sensors are read in a worker of their own: a wedged driver cannot hang the parent, and what a
// GPU reports after a measuring worker has crashed is still heard.
#pragma once

#include "device/gpu_watch.hpp"
#include "result/result.hpp"
#include "worker/serve.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

class Watch {
 public:
  /// Looks at each GPU while nothing of ours is on it yet.
  explicit Watch(std::vector<DeviceRecord>& devices);

  /// Says what load follows, brings `device.sensors` up to date, and returns the mean reading
  /// since the last call. Does nothing for a device without sensors.
  Reading update(DeviceRecord& device, Load load);

 private:
  Reading ask(DeviceRecord& device, Load load);

  Supervisor supervisor_;
  bool failed_ = false;
};

Jobs watch_jobs();

}  // namespace gpudyno
