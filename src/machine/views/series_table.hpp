#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

/// One benchmark on one device: a row for each set of params, and columns for each variant.
/// Variants that do not fit side by side continue below.
std::string render_series(const std::vector<const Measurement*>& series, const Style& style);

}  // namespace gpudyno
