#pragma once

#include "result/result.hpp"

namespace gpudyno {

/// Replaces the Result's notes, findings and verdicts with what its evidence and its criteria
/// show. `others` are another tool's findings, which count too. Findings come gravest first.
void judge_machine(Result& result, const Findings& others = {});

}  // namespace gpudyno
