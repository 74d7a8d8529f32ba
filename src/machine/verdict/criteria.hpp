#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// Reads the words of --expect ("cards=8,hosts=64") and of --accept. Throws an input Error.
Criteria parse_criteria(const std::vector<std::string>& expected,
                        const std::vector<std::string>& accepted);

/// Wrong and failed measurements never pass.
bool is_acceptable(const std::string& code);

}  // namespace gpudyno
