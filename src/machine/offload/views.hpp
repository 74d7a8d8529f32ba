#pragma once

#include <string>

#include "machine/offload/forecast.hpp"
#include "view/terminal_text.hpp"

namespace gpudyno::offload {

std::string render_answer(const Answer& answer, const Style& style);
std::string answer_to_json(const Answer& answer);

}  // namespace gpudyno::offload
