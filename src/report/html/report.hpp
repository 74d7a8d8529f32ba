#pragma once

#include <string>

#include "result/result.hpp"

namespace gpudyno {

/// The page of --html: the verdict and the findings, and then each device.
std::string render_html(const Result& result);

}  // namespace gpudyno
