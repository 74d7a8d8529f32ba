#pragma once

#include "result/result.hpp"

namespace gpudyno {

/// Replaces the Result's notes, findings and verdict with what its evidence shows.
void judge(Result& result);

}  // namespace gpudyno
