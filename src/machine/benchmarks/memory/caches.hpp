// Bandwidth and latency against the size of the working set, which show the caches as steps.
#pragma once

#include "machine/benchmarks/memory/reads.hpp"

namespace gpudyno {

void measure_cache_bandwidth(Bench& bench, const TileReader& reader, std::uint64_t array_bytes);

/// Overwrites `scratch`. `module` holds memory_program().
void measure_cache_latency(Bench& bench, Module& module, Span scratch);

}  // namespace gpudyno
