#pragma once

#include <string>

#include "report/terminal_text.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Each device's headline figures, sweeps and notes; then the findings and the verdict.
std::string render_terminal(const Result& result, const Style& style);

}  // namespace gpudyno
