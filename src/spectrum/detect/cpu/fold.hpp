#pragma once

#include "spectrum/detect/fold_job.hpp"

namespace gpudyno::spectrum::cpu {

void fold(const FoldJob& job, int threads);

}  // namespace gpudyno::spectrum::cpu
