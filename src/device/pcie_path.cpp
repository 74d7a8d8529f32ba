#include "device/pcie_path.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "device/sysfs.hpp"

namespace gpudyno {
namespace {

/// `which` is "max" or "current". A speed reads as "16.0 GT/s PCIe", or as "Unknown".
std::optional<Link> link_in_sysfs(const std::filesystem::path& device, const std::string& which) {
  const auto number = [&](const char* file) {
    return std::strtol(first_word_of(device / (which + file)).c_str(), nullptr, 10);
  };
  constexpr std::array whole_gigatransfers{2, 5, 8, 16, 32, 64};
  const auto* speed = std::ranges::find(whole_gigatransfers, number("_link_speed"));
  const auto width = number("_link_width");
  // A device that does not answer reads as all ones.
  if (speed == whole_gigatransfers.end() || width < 1 || width > 32) return std::nullopt;
  return Link{static_cast<int>(speed - whole_gigatransfers.begin()) + 1, static_cast<int>(width)};
}

/// QEMU's and VMware's, for processors that have no flag to tell.
bool is_imitated_port(const std::filesystem::path& port) {
  const std::string vendor = first_word_of(port / "vendor");
  return vendor == "0x1b36" || vendor == "0x15ad";
}

}  // namespace

bool is_virtual_machine(const std::filesystem::path& root) {
  return (value_in(root / "proc/cpuinfo", "flags") + " ").find(" hypervisor ") != std::string::npos;
}

std::vector<Hop> read_hops(const std::string& pci_address, const std::filesystem::path& root) {
  if (pci_address.empty()) return {};
  std::error_code missing;
  std::filesystem::path device =
      std::filesystem::canonical(root / "sys/bus/pci/devices" / pci_address, missing);
  std::vector<Hop> hops;
  // A device's folder lies in its port's. A switch is two folders, with no link between them.
  for (; device.has_relative_path(); device = device.parent_path().parent_path()) {
    const std::filesystem::path port = device.parent_path();
    const std::optional<Link> now = link_in_sysfs(device, "current");
    const std::optional<Link> lower = link_in_sysfs(device, "max");
    const std::optional<Link> upper = link_in_sysfs(port, "max");
    if (!now || !lower || !upper || is_imitated_port(port)) break;
    hops.push_back({device.filename(), port.filename(), *now, *lower, *upper});
  }
  return hops;
}

}  // namespace gpudyno
