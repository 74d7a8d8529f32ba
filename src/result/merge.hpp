#pragma once

#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// Adds `more` to `criteria`. Its counts win.
void add_criteria(Criteria& criteria, const Criteria& more);

/// The host's own, with those of the whole result added.
Criteria criteria_for(const Host& host, const Result& result);

/// One Result with the evidence of all, unjudged. Hosts are known by name, and their GPUs by UUID:
/// a second GPU that calls itself cuda:0 gets the next free number. Of two measurements with one
/// identity the later stays, unless the earlier was wrong or failed, or the later was skipped.
/// Of two tuning runs of one kernel on one device the later stays; at different sizes they are
/// refused.
Result merge_results(std::vector<Result> results);

}  // namespace gpudyno
