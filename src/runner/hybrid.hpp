#pragma once

#include <string>
#include <vector>

#include "runner/cluster.hpp"
#include "runner/run.hpp"

namespace gpudyno {

/// Times these benchmarks of the group `hybrid` on all the ranks at once, and adds them to the
/// leader's `result`, which Cluster::measure gave. Every rank calls it.
void measure_hybrid(Cluster& cluster, const std::vector<std::string>& benchmarks, bool quick,
                    Result& result, const ShowProgress& progress);

}  // namespace gpudyno
