// Who is named: of a GPU's SMs, of a collective's parts, and in the kernel's log.
#include <gmock/gmock.h>

#include <set>

#include "device/xids.hpp"
#include "machine/benchmarks/collective/narrowing.hpp"
#include "machine/benchmarks/integrity/tally.hpp"

namespace gpudyno {
namespace {

using testing::ElementsAre;

std::vector<Ballot> sound_ballots(u32 sms) {
  std::vector<Ballot> ballots;
  ballots.reserve(2 * sms);
  for (u32 block = 0; block < 2 * sms; ++block)
    ballots.push_back({block % sms, 1000 + block % 7, {5}});
  return ballots;
}

TEST(VoteTally, NamesTheSmThatDisagreesOnce) {
  std::vector<Ballot> ballots = sound_ballots(132);
  EXPECT_EQ(VoteTally().count(ballots), "");
  ballots[71].digests[vote_tensor_bf16] = 1;
  EXPECT_EQ(VoteTally().count(ballots), "SM 71 disagrees with the other 131 in tensor bf16");
  ballots[0].digests[vote_f64] = 1;
  EXPECT_EQ(VoteTally().count(ballots),
            "SM 0, SM 71 disagree with the other 130 in f64, tensor bf16");
}

TEST(VoteTally, NamesNobodyWithoutAMajorityOrAReport) {
  std::vector<Ballot> ballots = sound_ballots(2);
  ballots[1].digests[vote_i32] = ballots[3].digests[vote_i32] = 9;
  EXPECT_EQ(VoteTally().count(ballots), "no majority of its SMs agrees in i32");
  ballots[2].sm = no_sm;
  EXPECT_EQ(VoteTally().count(ballots), "a block never reported");
}

TEST(VoteTally, AnSmLagsOnlyIfItAlwaysDoes) {
  VoteTally tally;
  for (int launch = 0; launch < 4; ++launch) {
    EXPECT_EQ(tally.laggards(), "");
    std::vector<Ballot> ballots = sound_ballots(40);
    ballots[7].cycles = ballots[47].cycles = 1500;
    if (launch < 3) ballots[9].cycles = ballots[49].cycles = 9000;
    tally.count(ballots);
  }
  EXPECT_THAT(tally.laggards(), testing::StartsWith("SM 7 takes 1.50 times"));
}

Culprits narrowed(const Narrowing& search, const std::function<double(PartPair)>& rate_of,
                  int most_rounds = 7) {
  return narrow_down(search, [&](const std::vector<PartPair>& pairs) {
    EXPECT_GE(--most_rounds, 0);
    std::set<std::size_t> busy;
    std::vector<double> rates;
    for (const PartPair& pair : pairs) {
      EXPECT_TRUE(busy.insert(pair.first).second && busy.insert(pair.second).second);
      rates.push_back(rate_of(pair));
    }
    return rates;
  });
}

TEST(Narrowing, FindsAnyOneBadPart) {
  for (const std::size_t parts : {3, 4, 5, 8, 9, 64}) {
    for (std::size_t bad = 0; bad < parts; ++bad) {
      for (const double rate : {0.0, 50.0}) {
        const auto rate_of = [&](PartPair pair) {
          return pair.first == bad || pair.second == bad ? rate : 100;
        };
        const Culprits found = narrowed({parts, rate > 0, rate == 0}, rate_of, 4);
        EXPECT_THAT(found.parts, ElementsAre(bad)) << parts << " " << rate;
        EXPECT_TRUE(found.links.empty());
      }
    }
  }
}

TEST(Narrowing, FindsAnyOneBadLinkAndAnyTwoBadPartsOfEight) {
  for (std::size_t a = 0; a < 8; ++a) {
    for (std::size_t b = a + 1; b < 8; ++b) {
      const Culprits link = narrowed({8}, [&](PartPair pair) { return pair != PartPair(a, b); });
      EXPECT_THAT(link.links, ElementsAre(PartPair(a, b)));
      EXPECT_TRUE(link.parts.empty());
      const auto sound = [&](std::size_t part) { return part != a && part != b; };
      EXPECT_THAT(
          narrowed({8}, [&](PartPair pair) { return sound(pair.first) && sound(pair.second); })
              .parts,
          ElementsAre(a, b));
    }
  }
}

TEST(Narrowing, BlamesNobodyIfAllAreAlike) {
  EXPECT_TRUE(narrowed({8}, [](PartPair) { return 0; }, 3).empty());
  const auto scattered = [](PartPair pair) { return 80.0 + static_cast<double>(pair.first % 20); };
  EXPECT_TRUE(narrowed({64, true, false}, scattered, 1).empty());
}

TEST(KernelLog, GivesAGpusLatestXidsSinceTheDriverLoaded) {
  const std::string log =
      "4,1,1000000,-;NVRM: Xid (PCI:0000:c6:00): 48, pid=1, An uncorrectable error\n"
      "4,2,2000000,-;NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64\n"
      "4,3,3000000,-;NVRM: Xid (PCI:0000:c6:00): 119, pid=2, Timeout\n"
      "4,4,4000000,-;NVRM: Xid (PCI:0000:c7:00): 74, NVLink\n"
      " SUBSYSTEM=pci\n"
      "14,5,5000000,-;someone: NVRM: Xid (PCI:0000:c6:00): 64,\n"
      "4,6,6000000,-;NVRM: Xid (PCI:0000:C6:00 GPU-I:01): 119, pid=3, Timeout\n";
  const std::vector<Xid> xids = xids_in(log, "0000:c6:00.0", 10);
  ASSERT_EQ(xids.size(), 1);
  EXPECT_EQ(xids[0].code, 119);
  EXPECT_EQ(xids[0].seconds_before, 4);
}

}  // namespace
}  // namespace gpudyno
