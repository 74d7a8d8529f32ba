// What a worker does for `tune`.
#pragma once

#include "tune/trial/callables.hpp"
#include "worker/serve.hpp"

namespace gpudyno::tune {

Job compile_job();
Job trial_job();
/// Launches a candidate once on bare buffers, for a checker that the worker runs under. With no
/// candidate it only gets ready.
Job inspection_job();

/// What a worker does that runs inside Python.
Jobs python_jobs(const Interpreter& interpreter);

inline Jobs tune_jobs() {
  return {{"compile", compile_job()}, {"trial", trial_job()}, {"inspection", inspection_job()}};
}

}  // namespace gpudyno::tune
