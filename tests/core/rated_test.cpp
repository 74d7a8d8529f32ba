#include "core/rated.hpp"

#include <gtest/gtest.h>

namespace gpudyno {
namespace {

double peak_gflops(int units, double operations, double gigahertz) {
  const Spec spec{
      .sms = units, .clock_hz = gigahertz * 1e9, .operations_per_clock = {.f32 = operations}};
  return *rated_limits(spec).operations.f32 / 1e9;
}

TEST(Rated, MatchesPublishedPeaks) {
  EXPECT_DOUBLE_EQ(peak_gflops(4, 4, 2.5), 40);
  EXPECT_NEAR(peak_gflops(448, 1, 1.15), 515, 0.5);
  EXPECT_DOUBLE_EQ(peak_gflops(32, 2, 1.84), 117.76);
}

TEST(Rated, MatchesAnH100) {
  const Rated rated = rated_limits({.sms = 132,
                                    .clock_hz = 1.98e9,
                                    .operations_per_clock = cuda_operations_per_clock(9, 0),
                                    .memory_clock_hz = 2.619e9,
                                    .memory_bus_bits = 5120,
                                    .link = Link{5, 16}});
  EXPECT_NEAR(*rated.operations.f32, 66.9e12, 0.05e12);
  EXPECT_NEAR(*rated.operations.f64, 33.5e12, 0.05e12);
  EXPECT_NEAR(*rated.memory, 3352e9, 1e9);
  EXPECT_EQ(rated.link, 63e9);
}

TEST(Rated, UnknownStaysUnknown) {
  const Rated rated = rated_limits({.sms = 100,
                                    .clock_hz = 2e9,
                                    .operations_per_clock = cuda_operations_per_clock(14, 0),
                                    .link = Link{9, 16}});
  EXPECT_FALSE(rated.operations.f32 || rated.operations.f64 || rated.memory || rated.link);
}

TEST(Rated, ALinkScalesWithItsLanes) { EXPECT_EQ(link_bandwidth({4, 8}), 15.75e9); }

}  // namespace
}  // namespace gpudyno
