#pragma once

#include <string>

#include "analysis/offload/forecast.hpp"
#include "report/terminal_text.hpp"

namespace gpudyno::offload {

std::string render_answer(const Answer& answer, const Style& style);
std::string answer_to_json(const Answer& answer);

}  // namespace gpudyno::offload
