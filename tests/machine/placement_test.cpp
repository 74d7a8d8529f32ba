#include "machine/placement/placement.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>
#include <thread>

#include "gpudyno/placement.hpp"
#include "machine/benchmarks/cores/ranking.hpp"
#include "machine/benchmarks/hybrid/rank_assignment.hpp"
#include "machine/machines.hpp"
#include "machine/placement/binding_text.hpp"

namespace gpudyno {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> described(const std::vector<Binding>& bindings) {
  std::vector<std::string> lines;
  lines.reserve(bindings.size());
  for (const Binding& binding : bindings)
    lines.push_back(number_ranges(threads_of(binding.preference.cores)) + " on " +
                    number_ranges(binding.nodes()));
  return lines;
}

std::vector<Binding> bindings_on(const Topology& machine, int gpus, int ranks,
                                 const Result* saved = nullptr) {
  return bind_ranks(machine, gpus_in_sockets(gpus), ranks, "node", saved);
}

TEST(Placement, EightGpusGetWholeCoresOfTheirOwnSocket) {
  const std::vector<Binding> bindings = bindings_on(two_sockets(), 8, 8);
  EXPECT_THAT(
      described(bindings),
      ElementsAre("0-3,32-35 on 0", "4-7,36-39 on 0", "8-11,40-43 on 0", "12-15,44-47 on 0",
                  "16-19,48-51 on 1", "20-23,52-55 on 1", "24-27,56-59 on 1", "28-31,60-63 on 1"));
  EXPECT_EQ(srun_command({bindings[0], bindings[7]}),
            "srun --ntasks-per-node=2 --cpu-bind=mask_cpu:0xf0000000f,0xf0000000f0000000 "
            "--mem-bind=mask_mem:0x1,0x2 PROGRAM");
}

TEST(Placement, AGpuOnANodeWithoutCoresGetsThoseOfItsSocket) {
  EXPECT_THAT(described(bind_ranks(two_sockets(), {gpus_in_sockets(9).back()}, 1, "node", nullptr)),
              ElementsAre("16-31,48-63 on 1"));
}

TEST(Placement, MemoryWithoutCoresIsNoCoresOwn) {
  EXPECT_THAT(
      described(bindings_on(synthetic_machine("[numa] package:2 [numa] [numa] core:2 pu:1"), 1, 2)),
      ElementsAre("0-1 on 0", "2-3 on 2"));
}

TEST(Placement, ANarrowCpusetIsNeverLeft) {
  const Topology far_from_the_gpus = two_sockets("0x00010000,0x00070000");
  EXPECT_THAT(described(bindings_on(far_from_the_gpus, 2, 2)),
              ElementsAre("16-17,48 on 1", "18 on 1"));
  EXPECT_TRUE(bindings_on(far_from_the_gpus, 2, 4).front().shared);

  const std::vector<Binding> bindings = bindings_on(two_sockets("0x00000000,0x00030001"), 2, 2);
  EXPECT_THAT(described(bindings), ElementsAre("0 on 0", "16 on 1"));
  EXPECT_THAT(bindings[1].preference.reason, HasSubstr("Other ranks have all of those"));
}

TEST(Placement, AMatchingResultOverrulesTheTopology) {
  const Result saved = result_with_fast_cores({20, 21, 22});
  const Binding binding = bindings_on(two_sockets(), 1, 1, &saved).front();
  EXPECT_THAT(described({binding}), ElementsAre("20-22,52-54 on 1"));
  EXPECT_EQ(binding.preference.cores.front().number(), 22);
  EXPECT_TRUE(binding.preference.measured);
  EXPECT_THAT(described(bindings_on(two_sockets("0x00000000,0x0010000f"), 1, 1, &saved)),
              ElementsAre("20 on 1"));
}

TEST(Placement, ASampledCoreStandsForItsCache) {
  Result saved = result_with_fast_cores({12});
  std::erase_if(saved.measurements,
                [](const Measurement& one) { return *one.subject.integer("core") % 8 != 4; });
  EXPECT_THAT(described(bindings_on(two_sockets(), 1, 1, &saved)), ElementsAre("8-15,40-47 on 0"));
}

TEST(Placement, AResultOfAnotherMachineIsSetAsideWithTheReason) {
  const auto reason_for = [](const std::function<void(Result&)>& change) {
    Result saved = result_with_fast_cores({20});
    change(saved);
    const Binding binding = bindings_on(two_sockets(), 1, 1, &saved).front();
    EXPECT_THAT(described({binding}), ElementsAre("0-15,32-47 on 0"));
    EXPECT_FALSE(binding.preference.measured);
    return binding.preference.reason;
  };
  EXPECT_THAT(reason_for([](Result& saved) { saved.devices[0].spec.uuid = "GPU-9"; }),
              HasSubstr("does not hold this GPU"));
  EXPECT_THAT(reason_for([](Result& saved) { saved.hosts[0].topology->threads = 32; }),
              HasSubstr("saw 32 hardware threads"));
  EXPECT_THAT(reason_for([](Result& saved) { saved.measurements[3].subject.params["node"] = 1; }),
              HasSubstr("other NUMA nodes"));
  EXPECT_THAT(reason_for([](Result& saved) { saved.measurements = {saved.measurements[20]}; }),
              HasSubstr("no allowed core of NUMA node 0"));
}

RC_GTEST_PROP(Placement, NoCoreIsDealtTwiceWhileThereAreEnough, ()) {
  std::vector<Core> allowed(*rc::gen::inRange(1, 12));
  for (int core = 0; core < std::ssize(allowed); ++core) allowed[core] = {{3 * core}};
  std::vector<std::vector<Core>> wishes(*rc::gen::inRange(1, 14));
  for (std::vector<Core>& wish : wishes) {
    const int mask = *rc::gen::inRange(1, 1 << allowed.size());
    std::ranges::copy_if(allowed, std::back_inserter(wish),
                         [&](const Core& core) { return (mask >> core.number() / 3 & 1) != 0; });
  }
  std::set<int> given;
  for (const std::vector<Core>& cores : deal_cores(allowed, wishes)) {
    RC_ASSERT(!cores.empty());
    for (const Core& core : cores)
      RC_ASSERT(given.insert(core.number()).second || wishes.size() > allowed.size());
  }
}

TEST(Placement, TheLibraryBindsOnlyTheCallingThread) {
  const std::vector<int> before = thread_affinity();
  if (Topology().allowed_cores().size() < 2) GTEST_SKIP() << "one core cannot be shared out";
  setenv("LOCAL_RANK", "1", 1);
  std::jthread([&] {
    const Placement found = find_placement("cpu");
    EXPECT_EQ(thread_affinity(), before);
    EXPECT_LT(found.cpus.size(), before.size());
    EXPECT_EQ(bind_thread("cpu").cpus, found.cpus);
    EXPECT_EQ(thread_affinity(), found.cpus);
  }).join();
  unsetenv("LOCAL_RANK");
  EXPECT_EQ(thread_affinity(), before);
  EXPECT_THROW(find_placement("gpu"), Error);
  EXPECT_THROW(find_placement("cuda:99"), Error);
}

TEST(HybridAssignment, EachGpusBestCoreComputesForNoRank) {
  const std::vector<Spec> gpus = gpus_in_sockets(5);
  const auto assignment = [&](std::size_t place) {
    return assign_hybrid(two_sockets(), {"node", {{gpus[0]}, {gpus[4]}}, 64, place},
                         result_with_fast_cores({5}));
  };
  EXPECT_THAT(assignment(0).copiers, ElementsAre(ElementsAre(5, 37)));
  EXPECT_THAT(assignment(1).copiers, ElementsAre(ElementsAre(16, 48)));
  EXPECT_THAT(assignment(0).threads, testing::Each(testing::Not(testing::AnyOf(5, 37, 16, 48))));
  EXPECT_THAT(assignment(1).threads,
              testing::Each(testing::Not(testing::AnyOfArray(assignment(0).threads))));
}

}  // namespace
}  // namespace gpudyno
