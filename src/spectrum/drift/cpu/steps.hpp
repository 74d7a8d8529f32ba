// The drift search's kernels for the CPU, each in the best instruction set.
#pragma once

#include "spectrum/drift/kernels.hpp"

namespace gpudyno::spectrum::cpu {

void weigh(const WeighJob& job);
void widen(const WidenJob& job);
void combine(const CombineJob& job);

}  // namespace gpudyno::spectrum::cpu
