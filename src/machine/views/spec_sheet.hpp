#pragma once

#include <string>
#include <utility>
#include <vector>

#include "result/result.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

using SpecLines = std::vector<std::pair<std::string, std::string>>;

/// A label and a value for each thing that is known of the device.
SpecLines spec_lines(const Spec& spec);

/// What `gpudyno devices` prints.
std::string render_spec_sheet(const Result& result, const Style& style);

}  // namespace gpudyno
