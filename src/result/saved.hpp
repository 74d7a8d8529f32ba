// Results that come from outside.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// `metric` is optional, and a case may count bytes beside the operations that it is about.
using AboutOperations = bool (*)(const Measurement& one);

/// In the order given. "-" is standard input. Throws an input Error that names the first bad file
/// and the cause.
std::vector<Result> read_results(const std::vector<std::string>& files,
                                 AboutOperations about_operations);

/// Throws an input Error if the parts of a Result do not fit together, and works out what another
/// writer may have left out.
void make_consistent(Result& result, AboutOperations about_operations);

}  // namespace gpudyno
