#include "device/machine.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

namespace gpudyno {
namespace {

class Sysfs : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const char* text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << "\n";
  }

  void plug(const std::string& address, const char* vendor, const char* kind,
            const std::string& driver) const {
    const std::string folder = "bus/pci/devices/" + address;
    write(folder + "/vendor", vendor);
    write(folder + "/class", kind);
    if (!driver.empty())
      std::filesystem::create_symlink("../drivers/" + driver, root / folder / "driver");
  }

  std::filesystem::path root = testing::TempDir() + "gpudyno-sysfs-" + std::to_string(getpid());
};

TEST_F(Sysfs, NamesTheGpusThatNoDriverServes) {
  plug("0000:01:00.0", "0x10de", "0x030200", "nvidia");
  plug("0000:01:00.1", "0x10de", "0x040300", "");
  plug("0000:02:00.0", "0x10de", "0x030000", "nouveau");
  plug("0000:03:00.0", "0x10de", "0x030200", "");
  plug("0000:04:00.0", "0x10de", "0x030200", "vfio-pci");
  plug("0000:05:00.0", "0x1002", "0x030000", "");
  const auto says = [](const char* words) {
    return testing::Field(&Problem::message, testing::HasSubstr(words));
  };
  EXPECT_THAT(gpus_without_driver(true, root),
              testing::ElementsAre(says("02:00.0, but its driver is nouveau"),
                                   says("03:00.0, but no driver")));
  EXPECT_THAT(gpus_without_driver(false, root),
              testing::Contains(says("01:00.0, but the driver's libcuda")));
}

TEST_F(Sysfs, AMouseMakesNoLaptop) {
  EXPECT_FALSE(has_battery(root));
  write("class/power_supply/mouse/type", "Battery");
  write("class/power_supply/mouse/scope", "Device");
  EXPECT_FALSE(has_battery(root));
  write("class/power_supply/BAT0/type", "Battery");
  EXPECT_TRUE(has_battery(root));
}

}  // namespace
}  // namespace gpudyno
