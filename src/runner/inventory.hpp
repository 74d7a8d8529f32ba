// Which devices there are, and which of them a command is to use.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/devices.hpp"
#include "runner/supervisor.hpp"

namespace gpudyno {

struct Inventory {
  std::vector<Spec> devices;
  std::vector<Problem> problems;  ///< Of the back ends that gave no device.
};

/// Gives a back end's devices: discover_in_worker(), or a test's stand-in.
using Discover = std::function<Discovery(const std::string& backend)>;

Discover through(Supervisor& supervisor);

/// Every device of every back end. An NVIDIA card that OpenCL shows too gets its limits from CUDA.
Inventory list_devices(const Discover& discover);

/// The devices with these ids or UUIDs; with none, the CPU and each card once. Throws an input
/// Error for what cannot be an id, and an unavailable Error with the cause for a missing device.
Inventory choose_devices(const Discover& discover, const std::vector<std::string>& wanted);

/// Leaves out the CPU, and a second view of the same card.
std::vector<Spec> distinct_cards(const std::vector<Spec>& devices);

}  // namespace gpudyno
