#pragma once

#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// One Result with the evidence of all, unjudged. Hosts are known by name, and their cards by UUID:
/// a second card that calls itself cuda:0 gets the next free number. Of two measurements with one
/// identity the later stays, unless the earlier was wrong or failed, or the later was skipped.
/// Of two sweeps of one kernel on one device the later stays; at different sizes they are refused.
Result merge_results(std::vector<Result> results);

}  // namespace gpudyno
