#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

Group powerspectrum_group();

std::vector<CpuKernel> powerspectrum_cpu_kernels();

}  // namespace gpudyno
