// Finding devices and opening them, whatever their back end.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace gpudyno {

struct Discovery {
  std::vector<Spec> devices;
  std::optional<Problem> problem;  ///< Why there is no device.
};

/// `backend` is "cpu", "cuda" or "opencl". Starts the driver, but creates no context.
Discovery discover(const std::string& backend);

/// Opens a device that discover() found, perhaps in another process.
std::unique_ptr<Device> open_device(const Spec& spec);

/// Opens "cpu", "cuda:N" or "opencl:N". Throws an input Error for any other spelling, and an
/// unavailable Error that gives the cause if there is no such device.
std::unique_ptr<Device> open_device(const std::string& id);

/// The N of "cuda:N" or "opencl:N".
int device_ordinal(const Spec& spec);

/// 16 bytes in the usual 8-4-4-4-12 form.
std::string format_uuid(const unsigned char* bytes);

/// In lower case, and without the "GPU-" or "MIG-" that NVIDIA's tools put first.
std::string bare_uuid(const std::string& uuid);

/// With or without that prefix.
bool is_uuid(const std::string& text);

}  // namespace gpudyno
