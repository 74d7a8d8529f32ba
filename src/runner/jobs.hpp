// The two jobs of a run, each with the parent's call beside the worker's answer.
#pragma once

#include <functional>
#include <optional>

#include "benchmarks/catalog.hpp"
#include "device/devices.hpp"
#include "runner/serve.hpp"
#include "runner/supervisor.hpp"

namespace gpudyno {

/// A driver that crashes or hangs becomes the Discovery's problem.
Discovery discover_in_worker(Supervisor& supervisor, const std::string& backend);

/// What the parent hears of a group that is being measured.
struct GroupListener {
  /// Empty between cases.
  std::function<void(const std::optional<Subject>&)> running;
  std::function<void(const Measurement&)> measured;
};

std::optional<Fault> measure_in_worker(Supervisor& supervisor, const Spec& device,
                                       const std::string& group, const Assignment& assignment,
                                       const GroupListener& listener);

/// The worker's answers to both.
Jobs run_jobs(const Catalog& catalog);

}  // namespace gpudyno
