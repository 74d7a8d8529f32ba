#pragma once

#include "machine/benchmarks/catalog.hpp"

namespace gpudyno {

std::vector<CpuKernel> powerspectrum_cpu_kernels();

}  // namespace gpudyno
