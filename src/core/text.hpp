#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpudyno {

std::string lower_case(std::string_view text);

/// "1 error", "2 errors", "2 processes"
std::string count_of(std::uint64_t count, std::string_view noun);

}  // namespace gpudyno
