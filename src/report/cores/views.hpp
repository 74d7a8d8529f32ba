// The heat map of cores and cards.
#pragma once

#include <string>

#include "report/html/page.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Both give nothing for a Result without a map.
std::string render_core_maps(const Result& result, const Style& style);
void add_core_maps(Page& page, const Result& result);

}  // namespace gpudyno
