#pragma once

#include <string>
#include <string_view>

#include "result/result.hpp"

namespace gpudyno {

std::string result_to_json(const Result& result);

/// Throws an input Error that names the cause.
Result result_from_json(std::string_view text);

}  // namespace gpudyno
