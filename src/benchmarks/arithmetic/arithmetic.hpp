#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

Group arithmetic_group();

std::vector<CpuKernel> arithmetic_cpu_kernels();

}  // namespace gpudyno
