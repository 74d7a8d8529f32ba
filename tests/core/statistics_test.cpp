#include "core/statistics.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace gpudyno {
namespace {

std::vector<double> one_to(int count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

TEST(Median, UsesTheRanksOfTheBinomialTable) {
  EXPECT_EQ(estimate_median(one_to(6)), (Estimate{3.5, 1, 6, 6}));
  EXPECT_EQ(estimate_median(one_to(9)), (Estimate{5, 2, 8, 9}));
  EXPECT_EQ(estimate_median(one_to(20)), (Estimate{10.5, 6, 15, 20}));
  EXPECT_EQ(estimate_median(one_to(100)), (Estimate{50.5, 40, 61, 100}));
  EXPECT_EQ(estimate_median({7}), (Estimate{7, 7, 7, 1}));
}

TEST(Median, IntervalCoversTheTruthOfSkewedNoise) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 1);
  for (const int count : {6, 17, 50}) {
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> samples(count);
      for (double& sample : samples) sample = noise(random);
      const Estimate estimate = estimate_median(samples);
      covered += estimate.low <= 1 && 1 <= estimate.high ? 1 : 0;
    }
    EXPECT_GE(covered, 1880) << count;
    EXPECT_LE(covered, 1980) << count;
  }
}

TEST(Median, OverlapIsATie) {
  EXPECT_TRUE(tied({2, 1, 3, 6}, {4, 2.5, 5, 6}));
  EXPECT_FALSE(tied({2, 1, 3, 6}, {4, 3.5, 5, 6}));
}

}  // namespace
}  // namespace gpudyno
