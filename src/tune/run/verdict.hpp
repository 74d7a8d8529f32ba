#pragma once

#include "result/result.hpp"

namespace gpudyno::tune {

/// A tuning run is at fault only if it ends without a right winner.
Findings judge_tunings(const Result& result);

}  // namespace gpudyno::tune
