#pragma once

#include "machine/verdict/evidence.hpp"

namespace gpudyno {

/// A burn's rate is its work per clock times the clock that it holds, and each has causes of its
/// own. Neither needs a sibling, so GPUs that are all slow alike are caught too.
void judge_endurance(const Evidence& gpu, Findings& findings);

}  // namespace gpudyno
