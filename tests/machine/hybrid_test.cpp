#include <gmock/gmock.h>

#include <cmath>

#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"
#include "machine/benchmarks/hybrid/job.hpp"
#include "machine/benchmarks/hybrid/split.hpp"
#include "machine/machines.hpp"
#include "support/results.hpp"
#include "worker/rank_assignment.hpp"

namespace gpudyno {
namespace {

TEST(HybridJob, TheDigestNoticesOneWrongElementOrRow) {
  for (const bool is_gemm : {false, true}) {
    const hybrid::HybridJob job{is_gemm, 512};
    const std::vector<float> b = hybrid::make_b(job);
    std::vector<float> a(job.width);
    hybrid::fill_row_of_a(a, 77);
    std::vector<float> c(job.width);
    for (std::size_t j = 0; j < job.width; ++j) {
      if (!is_gemm) c[j] = hybrid::HybridJob::scalar * a[j];
      for (std::size_t k = 0; is_gemm && k < job.width; ++k) c[j] += a[k] * b[k * job.width + j];
    }
    const hybrid::Digests digests(job);
    EXPECT_EQ(digests.of(c.data()), digests.expected(77));
    EXPECT_NE(digests.of(c.data()), digests.expected(78));
    for (const float wrong : {c[9] + 0x1p-10F, std::nextafter(c[9], 99.0F), c[10], NAN}) {
      c[9] = wrong;
      EXPECT_NE(digests.of(c.data()), digests.expected(77));
    }
  }
}

/// Parts with these rates, each of which is slowed by `crowding` while another works too.
TrySplit simulated_parts(const RowRates& rates, double crowding = 1) {
  return [=](const Rows& rows) {
    const bool crowded = std::ranges::count(rows, 0) + 1 < std::ssize(rows);
    std::vector<double> seconds(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      seconds[i] = static_cast<double>(rows[i]) / rates[i] * (crowded ? crowding : 1);
    return seconds;
  };
}

TEST(HybridSplit, RowsFollowTheMeasuredRates) {
  const TrySplit parts = simulated_parts({1000, 6000, 3000});
  const RowRates cpu = find_rates({true, false, true}, 1000, 0.1, parts);
  const RowRates gpus = find_rates({false, true, false}, 1000, 0.1, parts);
  EXPECT_THAT(hybrid::split_rows(1000, cpu), testing::ElementsAre(250, 0, 750));
  EXPECT_THAT(hybrid::split_rows(1000, mix_rates(1000, cpu, gpus, parts)),
              testing::ElementsAre(100, 600, 300));
}

TEST(HybridSplit, ASideThatOnlyGetsInTheWayGetsNothing) {
  const RowRates mixed = mix_rates(1000, {500, 0}, {0, 9000}, simulated_parts({500, 9000}, 1.2));
  EXPECT_THAT(hybrid::split_rows(1000, mixed), testing::ElementsAre(0, 1000));
}

TEST(HybridNote, SaysWhetherTheMixWins) {
  const auto note = [](double together, std::uint64_t on_cpu) {
    std::vector<Measurement> all;
    const auto add = [&](const char* variant, double seconds, std::uint64_t flops) {
      all.push_back(one_second_of({"hybrid.multiply", variant, {{"cards", 1}}}, 0, flops));
      all.back().seconds = {seconds, 0.99 * seconds, 1.01 * seconds, 6};
    };
    add("cpu", 4, 100);
    add("card", 1, 100);
    add("together", together, 100);
    if (on_cpu > 0) add("together-cpu", together, on_cpu);
    std::vector<const Measurement*> timed;
    timed.reserve(all.size());
    for (const Measurement& one : all) timed.push_back(&one);
    return hybrid_description().notes({{}, timed, {}, nullptr}).front();
  };
  EXPECT_THAT(
      note(0.8, 20),
      testing::HasSubstr(
          "the mix wins: with 20.0% of the rows on the CPU, it is 1.25 times as fast as the GPU"));
  EXPECT_THAT(note(0.99, 20), testing::HasSubstr("does not win"));
  EXPECT_THAT(note(0.9, 0), testing::HasSubstr("does not win"));
}

TEST(Posts, EachGpuIsMeasuredOnceAndTheRanksOfAHostTakeTurns) {
  const std::vector<Spec> gpus = gpus_in_sockets(2);
  const Spec cpu{.id = "cpu"};
  Spec second_as_first = gpus[1];
  second_as_first.id = "cuda:0";
  const std::vector<RankView> ranks{{"a", {0}, {cpu, gpus[0]}},
                                    {"b", {0}, {cpu, gpus[0], gpus[1]}},
                                    {"a", {1}, {cpu, second_as_first}},
                                    {"b", {0}, {cpu, gpus[0], gpus[1]}}};
  const std::vector<RankAssignment> assignments = assign_ranks(ranks);
  EXPECT_THAT(assignments[0].devices, testing::ElementsAre("cpu", "cuda:0"));
  EXPECT_THAT(assignments[0].threads, testing::ElementsAre(0, 1));
  EXPECT_THAT(assignments[2].devices, testing::ElementsAre("cuda:0"));
  EXPECT_EQ(assignments[0].before, 2);
  EXPECT_EQ(assignments[2].after, 0);
  EXPECT_EQ(assignments[1].devices.size(), 3);
  EXPECT_FALSE(assignments[1].before);
  EXPECT_TRUE(assignments[3].devices.empty());
  EXPECT_THAT(spread_gpus(ranks), testing::Each(testing::SizeIs(1)));
}

}  // namespace
}  // namespace gpudyno
