// Bindings as people, scripts and launchers want them.
#pragma once

#include <string>
#include <vector>

#include "machine/placement/placement.hpp"

namespace gpudyno {

/// "cuda:0 (NVIDIA H100): cores 0-15, memory on NUMA node 0"
std::string describe_binding(const Binding& binding);

/// Commands that bind PROGRAM without gpudyno: the first to one binding, the others a rank to each.
std::string numactl_command(const Binding& binding);
std::string mpirun_command(const std::vector<Binding>& bindings);
std::string srun_command(const std::vector<Binding>& bindings);

std::string bindings_to_json(const std::vector<Binding>& bindings, const Launch& launch,
                             const std::string& host);

}  // namespace gpudyno
