#include "device/machine.hpp"

#include "core/format.hpp"
#include "device/sysfs.hpp"

namespace gpudyno {

std::vector<Problem> gpus_without_driver(bool has_library, const std::filesystem::path& sysfs) {
  std::vector<Problem> problems;
  for (const std::filesystem::path& device : entries_of(sysfs / "bus/pci/devices")) {
    const bool nvidia = first_word_of(device / "vendor") == "0x10de";
    if (!nvidia || !first_word_of(device / "class").starts_with("0x03")) continue;
    std::error_code unbound;
    const std::string driver = std::filesystem::read_symlink(device / "driver", unbound).filename();
    if ((driver == "nvidia" && has_library) || driver.find("vfio") != std::string::npos) continue;
    std::string lack = driver.empty() ? "no driver has taken it" : "its driver is " + driver;
    if (driver == "nvidia") lack = "the driver's libcuda.so.1 is missing";
    problems.push_back(
        {"card-without-driver",
         formatted("An NVIDIA GPU is on the bus at {}, but {}, so it was not measured.",
                   device.filename().string(), lack),
         "Install NVIDIA's driver and reboot. If it is installed, look in dmesg for NVRM errors; "
         "Secure Boot refuses an unsigned module. A container needs --gpus."});
  }
  return problems;
}

bool has_battery(const std::filesystem::path& sysfs) {
  for (const std::filesystem::path& supply : entries_of(sysfs / "class/power_supply")) {
    // A wireless mouse's is not the machine's.
    if (first_word_of(supply / "type") == "Battery" &&
        first_word_of(supply / "scope") != "Device") {
      return true;
    }
  }
  return false;
}

}  // namespace gpudyno
