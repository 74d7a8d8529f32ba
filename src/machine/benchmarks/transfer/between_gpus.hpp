// The transfers that need more than one GPU.
#pragma once

#include "measure/bench.hpp"

namespace gpudyno {

/// Their rate together, which the first GPU records for all.
void measure_all_gpus_at_once(Bench& bench, Device& host);

/// From this GPU to each other one.
void measure_gpu_to_gpu(Bench& bench);

}  // namespace gpudyno
