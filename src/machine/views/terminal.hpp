#pragma once

#include <string>

#include "result/result.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

/// Each device's headline figures, series and notes after another tool's `lead`, or for a fleet
/// their spread; then the verdict.
std::string render_machine(const Result& result, const Style& style, const std::string& lead = "");

/// The findings, each device's verdict, and that of the whole.
std::string render_verdict(const Result& result, const Style& style);

}  // namespace gpudyno
