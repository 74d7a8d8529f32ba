#include "core/format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <system_error>

namespace gpudyno {

std::string formatted_from(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string system_message(int number) { return std::generic_category().message(number); }

}  // namespace gpudyno
