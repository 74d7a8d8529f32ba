#pragma once

#include <string>
#include <vector>

#include "machine/benchmarks/groups.hpp"
#include "measure/bench.hpp"
#include "view/progress.hpp"
#include "worker/serve.hpp"

namespace gpudyno {

class Cluster;

/// What a group has in place of `run` if its one job spans devices and ranks.
struct Spanning {
  /// Every rank calls it. It adds to the leader's `result`.
  void (*measure)(Cluster& cluster, const std::vector<std::string>& benchmarks, bool quick,
                  Result& result, const ShowProgress& progress) = nullptr;
  Job (*job)() = nullptr;  ///< The workers' side, under the group's name.
  std::string needs;       ///< A benchmark that must have run before it, if any.
};

/// Benchmarks that share buffers, and the function that declares their cases to a Bench.
struct Group {
  std::string name;
  std::vector<std::string> headlines;  ///< The benchmarks of the default run, as "group.name".
  std::vector<std::string> extras;     ///< Those that run only when named, or with --full.
  void (*run)(Bench& bench) = nullptr;
  bool (*applies)(const Spec& spec) = [](const Spec&) { return true; };
  Load load = Load::work;
  /// Throws an input Error for a size of the user's that a device could never hold.
  void (*require_room)(const std::vector<Params>& sizes,
                       const std::vector<Spec>& devices) = nullptr;
  Spanning spanning;
  /// Benchmarks, or the group's own name, that a GPU must measure while the others rest.
  std::vector<std::string> shared;
};

using Catalog = std::vector<Group>;

/// Every group, in the order in which they run.
Catalog catalog();

}  // namespace gpudyno
