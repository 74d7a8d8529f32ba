// One sweep of `tune`, on a terminal and on a page.
#pragma once

#include "result/result.hpp"
#include "view/page.hpp"

namespace gpudyno {

std::string render_tuning(const Result& result, const Tuning& tuning, const Style& style);

/// With plots of speed against error, and of each parameter's effect.
void add_tuning(Page& page, const Result& result, const Tuning& tuning);

}  // namespace gpudyno
