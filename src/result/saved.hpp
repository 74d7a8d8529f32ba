// Results that come from outside.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// In the order given. "-" is standard input. Throws an input Error that names the first bad file
/// and the cause.
std::vector<Result> read_results(const std::vector<std::string>& files);

/// Throws an input Error if the parts of a Result do not fit together, and works out what another
/// writer may have left out.
void make_consistent(Result& result);

}  // namespace gpudyno
