#include "machine/run/repeat.hpp"

#include <gmock/gmock.h>

#include "machine/benchmarks/description.hpp"
#include "machine/verdict/judge.hpp"
#include "result/saved.hpp"

namespace gpudyno {
namespace {

Result sound_run() {
  return read_results({GPUDYNO_EXAMPLE_RESULTS "/h100.json"}, is_about_operations).front();
}

Result with_reads_at(double factor, const std::string& benchmark = "memory.read") {
  Result result = sound_run();
  for (Measurement& one : result.measurements) {
    if (one.device != "cuda:0" || one.subject.benchmark != benchmark) continue;
    const Estimate time = one.seconds.value();
    one.seconds = {time.median / factor, time.low / factor, time.high / factor, time.samples};
  }
  return result;
}

struct Repetition {
  Verdict verdict;
  std::vector<std::string> benchmarks;
  std::ptrdiff_t marked;
};

Repetition repeat(Result first, Result second) {
  std::vector<std::string> asked;
  repeat_faulty_timings(first, [&](DeviceRecord& device, const std::vector<std::string>& names) {
    asked = names;
    std::erase_if(second.measurements, [&](const Measurement& one) {
      return one.device != device.spec.id || std::ranges::count(names, one.subject.benchmark) == 0;
    });
    return second.measurements;
  });
  judge_machine(first);
  return {first.verdict, asked,
          std::ranges::count(first.measurements, std::optional(2), &Measurement::attempts)};
}

TEST(Repeat, ASoundRunIsMeasuredOnce) {
  const Repetition done = repeat(sound_run(), with_reads_at(0.5));
  EXPECT_EQ(done.verdict, Verdict::pass);
  EXPECT_THAT(done.benchmarks, testing::IsEmpty());
  EXPECT_EQ(done.marked, 0);
}

TEST(Repeat, ASlowCopyIsMadeAgainEvenForAWarning) {
  EXPECT_THAT(repeat(with_reads_at(0.5, "transfer.upload"), sound_run()).benchmarks,
              testing::ElementsAre("transfer.download", "transfer.upload"));
}

TEST(Repeat, ATimingThatDoesNotRepeatIsNoFault) {
  for (const double factor : {0.5, 2.0}) {
    const Repetition done = repeat(with_reads_at(factor), sound_run());
    EXPECT_EQ(done.verdict, Verdict::pass);
    EXPECT_THAT(done.benchmarks, testing::Contains("memory.read"));
    EXPECT_GT(done.marked, 0);
  }
}

TEST(Repeat, ATimingThatRepeatsIsAFault) {
  EXPECT_EQ(repeat(with_reads_at(0.5), with_reads_at(0.6)).verdict, Verdict::fail);
  EXPECT_EQ(repeat(with_reads_at(2), with_reads_at(2)).verdict, Verdict::fail);
}

TEST(Repeat, AWrongAnswerOfTheSecondAttemptCounts) {
  Result second = sound_run();
  for (Measurement& one : second.measurements) {
    if (one.subject.benchmark != "memory.copy") continue;
    one.status = Status::wrong;
    one.seconds.reset();
  }
  EXPECT_EQ(repeat(with_reads_at(0.5), second).verdict, Verdict::fail);
}

}  // namespace
}  // namespace gpudyno
