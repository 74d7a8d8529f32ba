#include <gmock/gmock.h>

#include <deque>

#include "machine/benchmarks/gemm/speed_ups.hpp"

namespace gpudyno::gemm {
namespace {

class SpeedUps : public testing::Test {
 protected:
  void add(Measurements& to, const char* benchmark, const char* variant, std::uint64_t order,
           double seconds, const char* type = "f32") {
    Subject subject{benchmark, variant, Shape::square(order).params()};
    subject.params["type"] = type;
    to.push_back(&kept.emplace_back(Measurement{.subject = subject, .seconds = Estimate{seconds}}));
  }

  /// Transfers add 3 s to each of the GPU's GEMMs.
  void add_order(std::uint64_t order, double blas_seconds) {
    add(cpu, "gemm.multiply", "vendor", order, blas_seconds);
    add(gpu, "gemm.multiply", "naive", order, 5);
    add(gpu, "gemm.multiply", "vendor", order, 1);
    add(gpu, "gemm.roundtrip", "vendor", order, 4);
  }

  std::deque<Measurement> kept;
  Measurements cpu;
  Measurements gpu;
};

TEST_F(SpeedUps, DependOnTheBaselineAndOnTransfers) {
  add_order(1000, 16);
  add(cpu, "gemm.multiply", "serial", 1000, 800);
  const Standing naive = standings(gpu, cpu).front();
  EXPECT_EQ(naive.speed_up(Baseline::serial, Transfers::ignored), 160);
  EXPECT_EQ(naive.speed_up(Baseline::serial, Transfers::counted), 100);
  EXPECT_EQ(naive.speed_up(Baseline::blas, Transfers::ignored), 3.2);
  EXPECT_EQ(naive.speed_up(Baseline::blas, Transfers::counted), 2);
  EXPECT_THAT(describe_gemms({.id = "cuda:0"}, gpu, cpu).front(),
              testing::EndsWith("from 2.00× (naive over BLAS, with transfers) to 800× (vendor over "
                                "serial, without transfers)."));
}

TEST_F(SpeedUps, AreNeverCarriedToAnotherSizeOrToF64) {
  add_order(3000, 16);
  add(cpu, "gemm.multiply", "serial", 1000, 800);
  add(gpu, "gemm.multiply", "vendor", 3000, 1, "f64");
  add(gpu, "gemm.multiply", "vendor", 3000, 0.5, "bf16");
  const std::vector<Standing> all = standings(gpu, cpu);
  for (const Standing& one : all) EXPECT_FALSE(one.serial_seconds);
  EXPECT_FALSE(all.at(2).blas_seconds);
  EXPECT_EQ(all.at(3).speed_up(Baseline::blas, Transfers::ignored), 32);
  EXPECT_FALSE(all.at(3).speed_up(Baseline::blas, Transfers::counted));
}

TEST_F(SpeedUps, BreakEvenLiesAfterTheLastLoss) {
  const auto found = [&](Transfers transfers) {
    return break_even(standings(gpu, cpu), "f32", Baseline::blas, transfers);
  };
  add_order(10, 5);
  add_order(100, 2);
  EXPECT_FALSE(found(Transfers::counted).first_win);
  add_order(400, 8);
  add_order(800, 80);
  EXPECT_NEAR(found(Transfers::counted).size.value(), 200, 1e-9);
  EXPECT_EQ(found(Transfers::ignored).first_win, 10);
  EXPECT_FALSE(found(Transfers::ignored).size);
}

TEST_F(SpeedUps, ABlasThatWastesTheCpusVectorsIsCalledOut) {
  add(cpu, "gemm.multiply", "vendor", 1000, 1);
  kept.back().library = "OpenBLAS 0.3.26 with Haswell kernels";
  const auto note = [&](const char* vectors) {
    return describe_gemms({.id = "cpu", .architecture = vectors}, cpu, cpu).at(0);
  };
  EXPECT_THAT(note("AVX-512"), testing::EndsWith("try OPENBLAS_CORETYPE=SkylakeX."));
  EXPECT_EQ(note("AVX2"), "Its BLAS is OpenBLAS 0.3.26 with Haswell kernels.");
}

}  // namespace
}  // namespace gpudyno::gemm
