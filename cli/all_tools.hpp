// A Result may hold a machine's measurements and tuning runs. Here the tools' rules and views meet.
#pragma once

#include <string>

#include "result/result.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno {

void judge(Result& result);
std::string render_terminal(const Result& result, const Style& style);
std::string render_html(const Result& result);

}  // namespace gpudyno
