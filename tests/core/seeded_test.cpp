#include "core/seeded.h"

#include <gtest/gtest.h>

#include "core/ulp.hpp"

namespace gpudyno {
namespace {

TEST(Seeded, IsUniformAndUncorrelated) {
  constexpr int count = 100'000;
  double sum = 0;
  double squares = 0;
  double with_next = 0;
  double with_other_seed = 0;
  double with_far = 0;
  for (u64 i = 0; i < count; ++i) {
    const double x = seeded_float(1, i);
    ASSERT_TRUE(x >= -1 && x < 1);
    sum += x;
    squares += x * x;
    with_next += x * seeded_float(1, i + 1);
    with_other_seed += x * seeded_float(2, i);
    with_far += x * seeded_float(1, i + (u64{1} << 32));
  }
  EXPECT_NEAR(squares / count, 1.0 / 3, 0.01);
  for (const double total : {sum, with_next, with_other_seed, with_far}) {
    EXPECT_NEAR(total / count, 0, 0.01);
  }
}

TEST(Ulps, CountInStepsOfTheScale) {
  EXPECT_EQ(ulps_off(std::nextafter(1.0F, 2.0F), 1, 1), 1);
  EXPECT_EQ(ulps_off(std::nextafter(1.0F, 2.0F), 1, 4), 0.25);
  EXPECT_EQ(ulps_off(std::nextafter(1.0, 2.0), 1, 1), 1);
  EXPECT_TRUE(std::isinf(ulps_off(std::nanf(""), 1, 1)));
}

}  // namespace
}  // namespace gpudyno
