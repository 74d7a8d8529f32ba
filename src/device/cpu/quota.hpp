// What cgroups (version 1 or 2) and the kernel leave to this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace gpudyno {

/// Cores' worth of processor time. `root` holds proc/ and sys/.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

/// Bytes that can be allocated without swapping or being killed.
std::uint64_t available_host_memory(const std::filesystem::path& root = "/");

}  // namespace gpudyno
