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

double tensor_teraflops(const char* architecture, int sms, double gigahertz, const char* type,
                        double TensorRate::* which = &TensorRate::most) {
  const TensorRate rate = tensor_rate({.architecture = architecture, .sms = sms}, type).value();
  return rate.*which * sms * gigahertz / 1e3;
}

TEST(Rated, TensorRatesMatchDataSheets) {
  EXPECT_NEAR(tensor_teraflops("sm_70", 80, 1.53, "f16"), 125, 1);    // V100
  EXPECT_NEAR(tensor_teraflops("sm_75", 40, 1.59, "int8"), 130, 1);   // T4
  EXPECT_NEAR(tensor_teraflops("sm_80", 108, 1.41, "tf32"), 156, 1);  // A100
  EXPECT_NEAR(tensor_teraflops("sm_90", 132, 1.83, "bf16"), 989, 1);  // H100
  EXPECT_NEAR(tensor_teraflops("sm_90", 132, 1.83, "fp8"), 1979, 1);
  constexpr auto least = &TensorRate::least;
  EXPECT_NEAR(tensor_teraflops("sm_89", 128, 2.52, "f16", least), 165, 1);  // RTX 4090
  EXPECT_NEAR(tensor_teraflops("sm_90", 78, 1.85, "f16", least), 148, 1);   // H20
  EXPECT_EQ(tensor_teraflops("sm_75", 22, 1.78, "f16", least), 0);          // GTX 1660
}

TEST(Rated, TensorRatesThatAreMissingOrInferredSaySo) {
  EXPECT_FALSE(tensor_rate({.architecture = "sm_75"}, "bf16"));
  EXPECT_FALSE(tensor_rate({.architecture = "sm_80"}, "fp8"));
  EXPECT_FALSE(tensor_rate({.architecture = "sm_61"}, "f16"));
  EXPECT_FALSE(tensor_rate({.architecture = "OpenCL 3.0"}, "f16"));
  EXPECT_FALSE(tensor_rate({.architecture = "sm_100"}, "f16").value().confirmed);
}

TEST(Rated, ALinkScalesWithItsLanes) { EXPECT_EQ(link_bandwidth({4, 8}), 15.75e9); }

}  // namespace
}  // namespace gpudyno
