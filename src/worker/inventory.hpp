// Which devices there are, and which of them a command is to use.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/devices.hpp"
#include "result/result.hpp"
#include "worker/serve.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

struct Inventory {
  std::vector<Spec> devices;
  std::vector<Problem> problems;  ///< Of the back ends that gave no device.
};

/// Gives a back end's devices: through() a worker, or a test's stand-in.
using Discover = std::function<Discovery(const std::string& backend)>;

Discover through(Supervisor& supervisor);

/// The worker's side of it.
Jobs discovery_jobs();

/// Every device of every back end. An NVIDIA GPU that OpenCL shows too gets its limits from CUDA.
Inventory list_devices(const Discover& discover);

/// The devices with these ids or UUIDs; with none, the CPU and each GPU once. Throws an input
/// Error for what cannot be an id, and an unavailable Error with the cause for a missing device.
Inventory choose_devices(const Discover& discover, const std::vector<std::string>& wanted);

/// Leaves out the CPU, and a second view of the same GPU.
std::vector<Spec> distinct_gpus(const std::vector<Spec>& devices);

/// A Result that holds this host and these devices, and no measurement yet.
Result describe_machine(const std::string& command, const Inventory& inventory);

/// Records why the device is full or unusable, if that is what the fault says.
void note_problem(const Fault& fault, DeviceRecord& device);

}  // namespace gpudyno
