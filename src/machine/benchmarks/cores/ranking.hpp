// Which cores feed a GPU best, and whether any differs at all.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// The benchmark by which cores are ranked.
inline constexpr const char* core_round_trip = "cores.roundtrip";

struct CoreTime {
  int core = 0;
  int node = 0;
  int cache = 0;
  Estimate seconds;
};

/// Both lists have the fastest first.
struct CoreRanking {
  std::vector<CoreTime> tied;    ///< The best core, and those that noise could put in its place.
  std::vector<CoreTime> slower;  ///< Empty if no core differs.

  /// How much longer the slowest core takes than the best, as a share. Needs a slower core.
  [[nodiscard]] double cost_of_worst() const;
};

/// The times of one benchmark and variant, among one device's measurements.
std::vector<CoreTime> core_times(const std::vector<const Measurement*>& measured,
                                 const std::string& benchmark = core_round_trip,
                                 const std::string& variant = "pinned");

/// Compares NUMA nodes, then caches, then single cores: a difference too small to show in one core
/// still shows in sixteen. Each step allows for the number of comparisons that it makes.
CoreRanking rank_cores(std::vector<CoreTime> times);

/// As taskset and numactl take them: "0-3,8".
std::string number_ranges(std::vector<int> numbers);
std::string core_ranges(const std::vector<CoreTime>& times);

/// A sentence on one device's ranking; empty if it has none.
std::string describe_best_cores(const Spec& spec, const std::vector<const Measurement*>& measured);

}  // namespace gpudyno
