#pragma once

// fmt's own assertions would need its compiled library in debug builds.
#define FMT_ASSERT(condition, message) static_cast<void>(condition)
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace gpudyno {

std::string formatted_from(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format for numbers and strings, without compiling fmt's engine into every caller.
template <typename... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern,
                      const Arguments&... arguments) {
  return formatted_from(pattern, fmt::make_format_args(arguments...));
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// What the C library calls the error `number` (an errno).
std::string system_message(int number);

}  // namespace gpudyno
