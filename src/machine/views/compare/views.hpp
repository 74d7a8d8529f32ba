#pragma once

#include <string>

#include "machine/verdict/compare.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

/// The headlines, what the baseline ran in full, and every regression.
std::string comparison_to_terminal(const Comparison& comparison, const Style& style);
std::string comparison_to_html(const Comparison& comparison);

/// These two hold every pair of figures.
std::string comparison_to_csv(const Comparison& comparison);
std::string comparison_to_json(const Comparison& comparison);

}  // namespace gpudyno
