#include "device/cpu/quota.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace gpudyno {
namespace {

using std::filesystem::path;

/// The folders whose limits on `controller` apply: this process's cgroup and all above it. In a
/// container the lower ones do not exist, and the top one is the container's.
std::vector<path> cgroup_folders(const path& root, const std::string& controller) {
  std::vector<path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    folders.push_back(root / "sys/fs/cgroup" / (unified ? "" : controller));
    for (const path& step : path(group).relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

/// Empty for a missing file and for "max" or -1, which mean no limit.
std::optional<double> number_in(const path& file, int position = 0) {
  std::ifstream stream(file);
  double value = -1;
  for (int i = 0; i <= position; ++i) stream >> value;
  return stream && value >= 0 ? std::optional(value) : std::nullopt;
}

std::optional<double> number_after(const path& file, const std::string& label) {
  std::ifstream stream(file);
  double value = 0;
  for (std::string word; stream >> word;) {
    if (word == label && stream >> value) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const path& root) {
  std::optional<double> cores;
  const auto limit_to = [&](std::optional<double> quota, std::optional<double> period) {
    if (quota && period) cores = std::min(*quota / *period, cores.value_or(*quota / *period));
  };
  for (const path& folder : cgroup_folders(root, "cpu")) {
    limit_to(number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
    limit_to(number_in(folder / "cpu.cfs_quota_us"), number_in(folder / "cpu.cfs_period_us"));
  }
  return cores;
}

std::uint64_t available_host_memory(const path& root) {
  constexpr double unlimited_kib = 0x1p50;
  double bytes =
      1024 * number_after(root / "proc/meminfo", "MemAvailable:").value_or(unlimited_kib);
  // Only anonymous memory counts as used: the page cache gives way.
  const auto limit_to = [&](std::optional<double> limit, std::optional<double> used) {
    if (limit) bytes = std::clamp(*limit - used.value_or(0), 0.0, bytes);
  };
  for (const path& folder : cgroup_folders(root, "memory")) {
    const path statistics = folder / "memory.stat";
    limit_to(number_in(folder / "memory.max"), number_after(statistics, "anon"));
    limit_to(number_in(folder / "memory.limit_in_bytes"), number_after(statistics, "total_rss"));
  }
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace gpudyno
