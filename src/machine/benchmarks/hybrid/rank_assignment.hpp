#pragma once

#include <string>
#include <vector>

#include "device/topology.hpp"
#include "machine/benchmarks/hybrid/team.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// The ranks of one host, as one of them sees them.
struct HostThreads {
  std::string host;
  std::vector<std::vector<Spec>> gpus;  ///< Of each rank.
  std::size_t threads = 0;              ///< That they have between them.
  std::size_t place = 0;                ///< Which of them this is.
};

/// Reserves each GPU's best core, and deals the rest evenly. All ranks of a host agree.
hybrid::HybridAssignment assign_hybrid(const Topology& topology, HostThreads pool,
                                       const Result& measured);

}  // namespace gpudyno
