#include "device/nvlink.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace gpudyno {
namespace {

std::optional<double> between(const char* settings, int a, int b) {
  setenv("STAND_IN_NVML", settings, 1);
  const auto gpu = [](int index) { return Spec{.pci_address = formatted("0000:c{}:00.0", index)}; };
  return nvlink_bandwidth(gpu(a), {gpu(b).pci_address});
}

TEST(Nvlink, APairsLimitIsThatOfTheLinksThatJoinIt) {
  EXPECT_EQ(between("gpus=8", 0, 5), 450e9);
  EXPECT_EQ(between("gpus=8 5:nvlinks=12", 0, 5), 300e9);
  EXPECT_EQ(between("gpus=8 5:nvlinks=12", 0, 4), 450e9);
  EXPECT_EQ(between("gpus=8 5:nvlinks=0", 0, 5), std::nullopt);
  EXPECT_EQ(between("gpus=8 bridged=1 nvlinks=12", 2, 3), 300e9);
  EXPECT_EQ(between("gpus=8 bridged=1 nvlinks=12", 2, 4), std::nullopt);
  EXPECT_EQ(between("gpus=8 nvlink-speed=-1", 0, 5), std::nullopt);
}

}  // namespace
}  // namespace gpudyno
