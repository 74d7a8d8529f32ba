#pragma once

#include <string>
#include <vector>

#include "measure/bench.hpp"

namespace gpudyno {

/// Benchmarks that share buffers, and the function that declares their cases to a Bench.
struct Group {
  std::string name;
  std::vector<std::string> headlines;  ///< The benchmarks of the default run, as "group.name".
  std::vector<std::string> extras;     ///< Those that run only when named, or with --full.
  void (*run)(Bench& bench) = nullptr;
  bool (*applies)(const Spec& spec) = [](const Spec&) { return true; };
};

using Catalog = std::vector<Group>;

/// Every group, in the order in which they run.
Catalog catalog();

}  // namespace gpudyno
