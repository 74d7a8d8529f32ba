// What a worker does for `tune`.
#pragma once

#include "worker/serve.hpp"

namespace gpudyno::tune {

Job compile_job();
Job trial_job();

inline Jobs tune_jobs() { return {{"compile", compile_job()}, {"trial", trial_job()}}; }

}  // namespace gpudyno::tune
