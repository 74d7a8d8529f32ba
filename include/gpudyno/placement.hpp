// Puts a thread on the cores that feed a GPU best. See docs/reference/feeding.md.
#pragma once

#include <string>
#include <vector>

#include "gpudyno/error.hpp"

namespace gpudyno {

struct Placement {
  std::string device;     ///< "cuda:N".
  std::vector<int> cpus;  ///< Hardware threads, by the operating system's numbers.
  std::vector<int> memory_nodes;
  bool measured = false;  ///< From the saved result, not from the topology.
  std::string reason;
};

/// `device` is "cuda:N", "opencl:N" or "cpu"; empty picks a CUDA GPU by the launcher's local rank.
/// `result` may name a file that `gpudyno run cores --json` saved. Only cores that the calling
/// thread may use are chosen, and the ranks of a host get distinct ones. Throws Error.
GPUDYNO_API Placement find_placement(const std::string& device = "",
                                     const std::string& result = "");

/// The same, and binds the calling thread and the memory that it touches from now on.
GPUDYNO_API Placement bind_thread(const std::string& device = "", const std::string& result = "");

}  // namespace gpudyno
