#pragma once

#include <string>
#include <vector>

#include "benchmarks/hybrid/team.hpp"
#include "device/topology.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// The ranks of one host, as one of them sees them.
struct HostCrew {
  std::string host;
  std::vector<std::vector<Spec>> cards;  ///< Of each rank.
  std::size_t threads = 0;               ///< That they have between them.
  std::size_t place = 0;                 ///< Which of them this is.
};

/// Reserves each card's best core, and deals the rest evenly. All ranks of a host agree.
hybrid::Roster make_roster(const Topology& topology, HostCrew crew, const Result& measured);

}  // namespace gpudyno
