#pragma once

#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

std::vector<CpuKernel> arithmetic_cpu_kernels();

}  // namespace gpudyno
