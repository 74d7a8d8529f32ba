// The warp probe's kernels, one lane at a time on the host.
#pragma once

#include <string>
#include <vector>

#include "core/portable.h"

namespace gpudyno {

/// `question` is "any", "all", "ballot" or "shuffle".
std::vector<u32> ends_of_questions(const std::string& question, u64 rounds);

std::vector<u32> ends_of_paths(u32 paths, u32 together, u64 rounds);

}  // namespace gpudyno
