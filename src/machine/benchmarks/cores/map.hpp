// The figures of the group `cores`, arranged for the terminal and the page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/views/figures.hpp"

namespace gpudyno {

/// The round trip from each core of one host to each of its GPUs.
struct CoreMap {
  struct Spot {
    double seconds = 0;
    double loss = 0;  ///< Against the GPU's best core, as a share; zero if tied with it.
    bool best = false;
    bool near = false;  ///< By the topology.
  };
  /// Cores that share a NUMA node and a cache.
  struct Stretch {
    int node = 0;
    int cache = 0;
    std::vector<int> cores;
    std::vector<std::vector<std::optional<Spot>>> spots;  ///< By GPU, then by core.
  };

  std::string host;
  std::vector<std::string> gpus;
  std::vector<Stretch> stretches;
  bool differs = false;
};

/// Of the first `most` hosts on which the group ran in full, or on which cores differ.
std::vector<CoreMap> core_maps(const Result& result, std::size_t most);

/// Titles, then a row for each variant of each benchmark of the group that one GPU ran in full.
std::vector<Row> core_rows(const Measurements& measured, const Result& result);
inline constexpr const char* core_alignment = "llrrl";

}  // namespace gpudyno
