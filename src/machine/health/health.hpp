// `gpudyno health` reads the driver's records. It starts no CUDA, so it is safe beside a job.
#pragma once

#include "result/result.hpp"
#include "worker/serve.hpp"

namespace gpudyno {

/// This host's GPUs with their state, unjudged. It returns within 5 s even if NVML hangs.
Result read_health();

Jobs health_jobs();

}  // namespace gpudyno
