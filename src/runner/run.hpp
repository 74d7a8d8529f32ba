#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/catalog.hpp"
#include "result/result.hpp"
#include "runner/inventory.hpp"

namespace gpudyno {

struct RunRequest {
  std::vector<std::string> names;
  std::vector<std::string> devices;
  bool quick = false;
  bool full = false;
  std::vector<Params> sizes;  ///< Of matrix products.
};

using ShowProgress = std::function<void(double share, const std::string& label)>;

/// A Result that holds this host and these devices, and no measurement yet.
Result describe_machine(const std::string& command, const Inventory& inventory);

/// Records why the device is full or unusable, if that is what the fault says.
void note_problem(const Fault& fault, DeviceRecord& device);

/// Measures in workers, and returns the evidence unjudged. Refuses a bad request before it starts.
/// After an interrupt it returns what there is, marked as incomplete.
Result measure_machine(const Catalog& catalog, const RunRequest& request,
                       const ShowProgress& progress);

class Cluster;

/// The same on each host of the cluster, and then the jobs that span them. As for Cluster::measure.
std::optional<Result> measure_hosts(Cluster& cluster, const Catalog& catalog, RunRequest request,
                                    const ShowProgress& progress);

}  // namespace gpudyno
