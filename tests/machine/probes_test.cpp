// The probes' references and checks, which need no device.
#include <gmock/gmock.h>

#include <algorithm>

#include "machine/benchmarks/probes/access/sectors.hpp"
#include "machine/benchmarks/probes/atomics/ledger.hpp"
#include "machine/benchmarks/probes/atomics/operands.hpp"
#include "machine/benchmarks/probes/chains.hpp"
#include "machine/benchmarks/probes/precision/long_runs.hpp"
#include "machine/benchmarks/probes/warp/reference.hpp"

namespace gpudyno {
namespace {

TEST(Probes, CountTheSectorsOfAWarp) {
  EXPECT_EQ(bytes_moved_a_warp({.stride = 1}, 4), 128);
  EXPECT_EQ(bytes_moved_a_warp({.stride = 1, .offset = 1}, 4), 160);
  EXPECT_EQ(bytes_moved_a_warp({.stride = 1, .permuted = 1}, 16), 512);
  EXPECT_EQ(bytes_moved_a_warp({.stride = 8}, 4), 1024);
  EXPECT_EQ(bytes_moved_a_warp({.stride = 0}, 8), 32);
  EXPECT_EQ(bytes_moved_a_warp({.scatter_mask = 0xfffffff}, 4), 1024);
}

TEST(Probes, ScatteredAndPermutedReadsMeetEachPlaceOnce) {
  for (const Walk walk : {Walk{.scatter_mask = 4095}, Walk{.stride = 1, .permuted = 1}}) {
    std::vector<u32> places(4096);
    for (u32 i = 0; i < places.size(); ++i) places[i] = place_of(walk, first_read(walk, i));
    EXPECT_FALSE(std::ranges::is_sorted(places));
    std::ranges::sort(places);
    EXPECT_EQ(std::ranges::adjacent_find(places), places.end());
    EXPECT_EQ(places.back(), 4095);
  }
}

TEST(Probes, OneWrongWordOrMissingRoundIsNoticed) {
  EXPECT_TRUE(check_repeats({1, 2, 1, 2, 1}, {1, 2}).right());
  EXPECT_THAT(check_repeats({1, 2, 1, 3, 1}, {1, 2}).fault, testing::HasSubstr("word 3"));
  for (const char* question : {"any", "all", "ballot", "shuffle"}) {
    EXPECT_NE(ends_of_questions(question, 50), ends_of_questions(question, 49)) << question;
  }
  EXPECT_NE(ends_of_questions("any", 5), ends_of_questions("all", 5));
  EXPECT_NE(ends_of_paths(4, 1, 50), ends_of_paths(4, 1, 49));
}

/// Four threads take turns at one cell, for two steps. The first `lost` turns do not reach it.
AtomicLedger atomics_in_turn(const std::string& operation, u32 lost) {
  AtomicLedger ledger{operation, "i32", 4, 2, {0}, std::vector<u64>(4)};
  u32& cell = ledger.cells.front();
  for (u32 turn = 0; turn < 8; ++turn) {
    const u32 thread = turn % 4;
    u32 next = cell + 1;
    if (operation == "add") next = cell + addend_of(thread, true, false);
    if (operation == "exchange") next = first_token_of(thread) + turn / 4;
    ledger.tallies[thread] += operation == "exchange" ? cell : 1;
    if (turn >= lost) cell = next;
  }
  return ledger;
}

TEST(Probes, ALostAtomicOperationIsNoticed) {
  for (const char* operation : {"add", "exchange", "cas"}) {
    EXPECT_TRUE(check_atomics(atomics_in_turn(operation, 0)).right()) << operation;
    EXPECT_FALSE(check_atomics(atomics_in_turn(operation, 1)).right()) << operation;
    EXPECT_FALSE(check_atomics({operation, "i32", 4, 2, {0}, {0, 0, 0, 0}}).right()) << operation;
  }
}

TEST(Probes, PlainFloatsDriftAndTheOtherMethodsDoNot) {
  for (const Calculation calculation : {Calculation::sum, Calculation::stepping}) {
    const auto error = [&](const char* method, u64 steps) {
      return long_run(calculation, method, steps).error.max_ulp;
    };
    EXPECT_GT(error("plain", 65536), 20);
    EXPECT_GT(error("plain", 65536), 2 * error("plain", 2048));
    EXPECT_LT(error("compensated", 65536), 1);
    EXPECT_LT(error("mixed", 65536), 1);
    EXPECT_LT(error("paired", 65536), 1e-3);
    EXPECT_LT(error("double", 65536), 1e-5);
  }
}

}  // namespace
}  // namespace gpudyno
