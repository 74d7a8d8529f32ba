// The heat map of cores and GPUs.
#pragma once

#include <string>

#include "result/result.hpp"
#include "view/page.hpp"

namespace gpudyno {

/// Both give nothing for a Result without a map.
std::string render_core_maps(const Result& result, const Style& style);
void add_core_maps(Page& page, const Result& result);

}  // namespace gpudyno
