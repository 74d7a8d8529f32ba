// Which cores suit a GPU.
#pragma once

#include <string>
#include <vector>

#include "device/topology.hpp"
#include "result/result.hpp"

namespace gpudyno {

struct Preference {
  std::vector<Core> cores;  ///< Allowed ones, the best first. Never empty.
  bool measured = false;
  std::string reason;  ///< A sentence that says where this comes from.
};

/// From `saved`, if that holds this GPU on this machine; otherwise from the topology, which must
/// include the PCI tree. `saved` may be null.
Preference prefer_cores(const Topology& topology, const Spec& gpu, const std::string& host,
                        const Result* saved);

}  // namespace gpudyno
