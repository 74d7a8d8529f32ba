#pragma once

#include <vector>

#include "device/program.hpp"

namespace gpudyno {

Program memory_program();

std::vector<CpuKernel> memory_cpu_kernels();

}  // namespace gpudyno
