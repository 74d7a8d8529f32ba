#pragma once

#include "spectrum/drift/kernels.hpp"

namespace gpudyno::spectrum::cpu {

void combine(const CombineJob& job);

}  // namespace gpudyno::spectrum::cpu
