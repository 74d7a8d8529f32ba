// The job of a run: the parent's call beside the worker's answer.
#pragma once

#include <functional>
#include <optional>

#include "device/devices.hpp"
#include "machine/benchmarks/catalog.hpp"
#include "worker/serve.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

/// What the parent hears of a group that is being measured.
struct GroupListener {
  /// Empty between cases.
  std::function<void(const std::optional<Subject>&)> running;
  std::function<void(const Measurement&)> measured;
};

std::optional<Fault> measure_in_worker(Supervisor& supervisor, const Spec& device,
                                       const std::string& group, const Assignment& assignment,
                                       const GroupListener& listener);

/// The worker's answer.
Jobs run_jobs(const Catalog& catalog);

}  // namespace gpudyno
