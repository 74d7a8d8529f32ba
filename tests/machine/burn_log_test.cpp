#include "machine/burn/log.hpp"

#include <gmock/gmock.h>

#include "machine/burn/sustained.hpp"

namespace gpudyno {
namespace {

/// A teraflop a round at 500 W: ten rounds a second for a minute, and eight from then on.
Result burn_for(int seconds, const std::optional<Fault>& fault = {}) {
  BurnLog log({"node", {.id = "cuda:0"}}, {.round_flops = 1'000'000'000'000, .step_bytes = 1});
  for (int second = 0; second < seconds; ++second) {
    log.add({.rounds = second < 60 ? 10U : 8U, .seconds = 1, .step_seconds = 1});
    log.mark({.watts = 500});
  }
  Result result;
  log.add_to(result, fault, false);
  return result;
}

TEST(BurnLog, HoldsTheFirstMinuteAgainstWhatLasts) {
  const Timeline burn = burn_for(600).timelines.at(0);
  EXPECT_THAT(
      describe_burn(burn, {}),
      testing::HasSubstr("10.0 TFLOP/s in the first minute and sustained 8.00 TFLOP/s (80.0%)"));
  EXPECT_THAT(describe_burn(burn, {}), testing::HasSubstr("16.0 GFLOP per joule"));
}

TEST(BurnLog, ADayLeavesAFewThousandPoints) {
  const Timeline burn = burn_for(86'400).timelines.at(0);
  EXPECT_LT(burn.points.size(), 4000);
  EXPECT_EQ(burn.points.back().seconds, 86'400);
}

TEST(BurnLog, ACrashLeavesTheTimelineAndNoRate) {
  const Result result = burn_for(10, Fault{Fault::Kind::crash, "it crashed"});
  EXPECT_EQ(result.measurements.at(0).status, Status::failed);
  EXPECT_EQ(result.measurements.at(0).reason, "it crashed, after 10.0 s");
  EXPECT_FALSE(result.measurements.at(0).seconds);
  EXPECT_EQ(result.timelines.at(0).points.size(), 10);
}

}  // namespace
}  // namespace gpudyno
