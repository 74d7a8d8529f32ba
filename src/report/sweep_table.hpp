#pragma once

#include <string>
#include <vector>

#include "report/terminal_text.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// One benchmark on one device: a row for each set of params, and columns for each variant.
/// Variants that do not fit side by side continue below.
std::string render_sweep(const std::vector<const Measurement*>& sweep, const Style& style);

}  // namespace gpudyno
