// What Linux says of the machine, whatever drivers it has.
#pragma once

#include <filesystem>
#include <vector>

#include "core/spec.hpp"

namespace gpudyno {

/// A Problem for each NVIDIA GPU on the bus that lacks the kernel's half of NVIDIA's driver, or
/// the library. GPUs that are set aside for a virtual machine do not count.
std::vector<Problem> gpus_without_driver(bool has_library,
                                         const std::filesystem::path& sysfs = "/sys");

/// WSL2 shows it too.
bool has_battery(const std::filesystem::path& sysfs = "/sys");

}  // namespace gpudyno
