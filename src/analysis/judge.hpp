#pragma once

#include "result/result.hpp"

namespace gpudyno {

/// Replaces the Result's notes, findings and verdicts with what its evidence and its criteria
/// show. Findings come gravest first.
void judge(Result& result);

}  // namespace gpudyno
