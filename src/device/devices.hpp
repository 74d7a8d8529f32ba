// Finding devices and opening them, whatever their back end.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "device/device_id.hpp"

namespace gpudyno {

struct Discovery {
  std::vector<Spec> devices;
  std::optional<Problem> problem;  ///< Why there is no device.
  std::vector<Problem> absent;     ///< GPUs that it should have found.
};

/// `backend` is "cpu", "cuda" or "opencl". Starts the driver, but creates no context.
Discovery discover(const std::string& backend);

/// Opens a device that discover() found, perhaps in another process.
std::unique_ptr<Device> open_device(const Spec& spec);

/// A UUID is looked up through CUDA. Throws an unavailable Error that gives the cause.
Spec find_device(const DeviceId& id);

/// Parses, finds and opens.
std::unique_ptr<Device> open_device(const std::string& id);

/// The N of "cuda:N" or "opencl:N".
int device_ordinal(const Spec& spec);

}  // namespace gpudyno
