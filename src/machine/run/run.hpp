#pragma once

#include <functional>
#include <string>
#include <vector>

#include "machine/benchmarks/catalog.hpp"
#include "result/result.hpp"
#include "view/progress.hpp"
#include "worker/inventory.hpp"

namespace gpudyno {

struct RunRequest {
  std::vector<std::string> names;
  std::vector<std::string> devices;
  bool quick = false;
  bool full = false;
  std::vector<Params> sizes;  ///< Of GEMMs.
  SaveProgress save;
};

/// Measures in workers, and returns the evidence unjudged. Refuses a bad request before it starts.
/// After an interrupt it returns what there is, marked as incomplete.
Result measure_machine(const Catalog& catalog, const RunRequest& request,
                       const ShowProgress& progress);

/// The same on each host of the cluster, and then the jobs that span them. As for Cluster::measure.
std::optional<Result> measure_hosts(Cluster& cluster, const Catalog& catalog, RunRequest request,
                                    const ShowProgress& progress);

}  // namespace gpudyno
