// How the Result's enumerations are spelled in files and on screen, in the enumerators' order.
#pragma once

#include <array>
#include <string>

#include "result/result.hpp"

namespace gpudyno {

constexpr auto names(Status) { return std::array{"ok", "wrong", "failed", "skipped"}; }
constexpr auto names(Verdict) { return std::array{"pass", "fail", "inconclusive"}; }
constexpr auto names(Severity) { return std::array{"info", "warning", "warning", "fault"}; }
constexpr auto names(Action) {
  return std::array{"none", "rerun", "drain", "reset", "reboot", "replace"};
}
constexpr auto names(LimitKind) { return std::array{"rated", "measured"}; }
constexpr auto names(Metric) { return std::array{"bandwidth", "flops", "latency"}; }

template <typename Enum>
concept NamedEnum = requires(Enum value) { names(value); };

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return names(value).at(static_cast<std::size_t>(value));
}

}  // namespace gpudyno
