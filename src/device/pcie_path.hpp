#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/sensors.hpp"

namespace gpudyno {

/// The links between a device and its root port as they run now, the device's own first. They end
/// where Linux stops telling. In a virtual machine there are none: its ports are imitations, which
/// claim whatever width they like.
std::vector<Hop> read_hops(const std::string& pci_address, const std::filesystem::path& root = "/");

}  // namespace gpudyno
