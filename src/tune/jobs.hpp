// What a worker does for `tune`.
#pragma once

#include "worker/serve.hpp"

namespace gpudyno::tune {

Job compile_job();
Job trial_job();
/// Launches a candidate once on bare buffers, for a checker that the worker runs under. With no
/// candidate it only gets ready.
Job inspection_job();

inline Jobs tune_jobs() {
  return {{"compile", compile_job()}, {"trial", trial_job()}, {"inspection", inspection_job()}};
}

}  // namespace gpudyno::tune
