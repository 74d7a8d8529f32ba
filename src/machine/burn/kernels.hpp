#pragma once

#include <vector>

#include "device/program.hpp"

namespace gpudyno {

std::vector<CpuKernel> burn_cpu_kernels();

}  // namespace gpudyno
