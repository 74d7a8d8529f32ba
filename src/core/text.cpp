#include "core/text.hpp"

#include <algorithm>
#include <cctype>

#include "core/format.hpp"

namespace gpudyno {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  const char* const ending = noun.ends_with('s') ? "es" : "s";
  return formatted("{} {}{}", count, noun, count == 1 ? "" : ending);
}

}  // namespace gpudyno
