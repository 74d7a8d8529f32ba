#pragma once

#include <vector>

#include "device/topology.hpp"
#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

/// A few cores that stand for all: at least one for each cache of each NUMA node.
std::vector<Core> sample_cores(const std::vector<Core>& cores);

/// What each of `cases` cases may take, so that all of them take about `seconds`.
Effort effort_within(double seconds, std::size_t cases);

}  // namespace gpudyno
