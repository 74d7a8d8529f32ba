#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

/// What `gpudyno offload` needs beyond the other groups: a whole small job, and thread scaling.
Group offload_group();

}  // namespace gpudyno
