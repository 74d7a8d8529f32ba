#include "support/devices.hpp"

namespace gpudyno {

void OnEachDevice::SetUp() {
  const Discovery found = discover(GetParam());
  if (found.problem) GTEST_SKIP() << found.problem->message;
  device = open_device(found.devices.front());
  queue = device->make_queue();
}

}  // namespace gpudyno
