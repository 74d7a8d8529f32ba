#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "device/devices.hpp"

namespace gpudyno {

/// The fixture of a suite that runs on each back end, and skips where one has no device:
///   class Copies : public OnEachDevice {};
///   GPUDYNO_ON_EACH_DEVICE(Copies);
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  std::unique_ptr<Device> device;
  std::unique_ptr<Queue> queue;
};

}  // namespace gpudyno

#define GPUDYNO_ON_EACH_DEVICE(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "cuda", "opencl"), \
                           [](const auto& test) { return test.param; })
