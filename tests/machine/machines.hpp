#pragma once

#include <string>
#include <vector>

#include "device/topology.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Two sockets of 16 cores with two threads (numbered n and n + 32) and two caches each. GPUs 0 to
/// 3 hang on the first and 4 to 7 on the second. The second also holds NUMA node 2, which has
/// memory and GPU 8 but no cores. `allowed` is a mask of threads in hwloc's form.
Topology two_sockets(const std::string& allowed = "0xffffffff,0xffffffff");

/// From a description such as "package:2 core:4 pu:2".
Topology synthetic_machine(const char* description);

std::vector<Spec> gpus_in_sockets(int count);

/// Of all 32 cores of two_sockets() and its GPU 0: a millisecond, but 0.7 from `fast` cores.
Result result_with_fast_cores(const std::vector<int>& fast);

}  // namespace gpudyno
