#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/sensors.hpp"

namespace gpudyno {

/// Its ports are imitations, which claim whatever width they like.
bool is_virtual_machine(const std::filesystem::path& root = "/");

/// The links between a device and its root port as they run now, the device's own first. They end
/// where Linux stops telling.
std::vector<Hop> read_hops(const std::string& pci_address, const std::filesystem::path& root = "/");

}  // namespace gpudyno
