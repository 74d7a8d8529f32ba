// One tuning run of `tune`, on a terminal and on a page.
#pragma once

#include "result/result.hpp"
#include "view/page.hpp"

namespace gpudyno {

/// In a wrong configuration's reason, what stands before the command that repeats it.
inline constexpr std::string_view repeat_mark = ". Repeat: ";

std::string render_tuning(const Result& result, const Tuning& tuning, const Style& style);

/// With plots of speed against error, and of each parameter's effect.
void add_tuning(Page& page, const Result& result, const Tuning& tuning);

}  // namespace gpudyno
