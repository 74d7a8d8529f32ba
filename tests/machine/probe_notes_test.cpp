#include "machine/benchmarks/probes/lessons.hpp"

#include <gmock/gmock.h>

#include "machine/verdict/notes.hpp"
#include "support/results.hpp"

namespace gpudyno {
namespace {

using testing::HasSubstr;

std::string lesson_of(std::vector<Measurement> measurements) {
  const std::vector<Note> notes = notes_on(result_with(std::move(measurements)));
  return notes.size() == 1 ? notes.front().text : "not one note";
}

TEST(ProbeNotes, OperandsAUnitAreThePublishedOnes) {
  EXPECT_NEAR(operands_per_lane(104e9, 128), 203e6, 0.5e6);
  EXPECT_NEAR(operands_per_lane(141e9, 240), 146.9e6, 0.05e6);
}

TEST(ProbeNotes, HoldOnlyTheClausesThatWereMeasured) {
  const auto paths = [](const char* variant, std::uint64_t flops) {
    return one_second_of({"warp.divergence", variant, {{"paths", std::int64_t{4}}}}, 0, flops);
  };
  EXPECT_THAT(lesson_of({paths("by-warp", 390), paths("by-thread", 100)}),
              testing::EndsWith(": four branches within a warp take 3.9 times as long as four "
                                "between warps."));
  EXPECT_TRUE(notes_on(result_with({paths("by-warp", 390)})).empty());
}

TEST(ProbeNotes, SayWhetherAnInstructionIssuesBesideAnFma) {
  const auto mix = [](const char* name, double seconds) {
    Measurement one = one_second_of({"registers.issue", "chains", {{"instructions", name}}}, 0, 1);
    one.seconds->median = seconds;
    return one;
  };
  EXPECT_THAT(
      lesson_of({mix("fma", 1), mix("fma+multiply", 2), mix("fma+integer", 1.05)}),
      HasSubstr("a multiply beside each FMA adds 100%; an integer operation issues beside"));
}

TEST(ProbeNotes, FindTheRidgeAndTheCheapestCureForDrift) {
  const auto point = [](std::uint64_t bytes, std::uint64_t flops) {
    const double intensity = static_cast<double>(flops) / bytes;
    return one_second_of({"precision.intensity", "f32", {{"operations_a_byte", intensity}}}, bytes,
                         flops);
  };
  EXPECT_THAT(lesson_of({point(100, 100), point(100, 800), point(25, 1600)}),
              HasSubstr("below 16.0 operations per byte in f32"));

  const auto sum = [](const char* variant, std::uint64_t flops, double ulps) {
    Measurement one =
        one_second_of({"precision.sum", variant, {{"steps", std::int64_t{2048}}}}, 0, flops);
    one.error = UlpError{ulps, ulps};
    return one;
  };
  EXPECT_THAT(lesson_of({sum("f32", 600, 40), sum("mixed", 500, 3), sum("paired", 200, 0.1),
                         sum("f64", 10, 0)}),
              HasSubstr("40 ULP in 2048 additions, where paired stays within 1 ULP for 3.0 times"));
}

}  // namespace
}  // namespace gpudyno
