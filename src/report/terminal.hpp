#pragma once

#include <string>

#include "report/terminal_text.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Each device's headline figures, sweeps and notes, or for a fleet their spread; then the verdict.
std::string render_terminal(const Result& result, const Style& style);

/// The findings, each device's verdict, and that of the whole.
std::string render_verdict(const Result& result, const Style& style);

}  // namespace gpudyno
