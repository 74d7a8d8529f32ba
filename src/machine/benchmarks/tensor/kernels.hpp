#pragma once

#include <vector>

#include "device/program.hpp"

namespace gpudyno {

std::vector<CpuKernel> tensor_cpu_kernels();

}  // namespace gpudyno
