#pragma once

#include <optional>
#include <vector>

#include "device/nvml.hpp"

namespace gpudyno {

/// The numbers of a GPU's NVLinks that are up or asleep. Empty, not none, if it has no links.
std::optional<std::vector<unsigned>> nvlinks_up(const NvmlGpu& gpu);

/// Bytes per second each way over those links.
std::optional<double> nvlink_bandwidth(const NvmlGpu& gpu, const std::vector<unsigned>& links);

/// The same from a GPU to those at some addresses: over the links that join them, or else over
/// those that all have to a switch. Empty if NVLink does not join it to each, or NVML does not
/// tell.
std::optional<double> nvlink_bandwidth(const Spec& from, const std::vector<std::string>& peers);

}  // namespace gpudyno
