#pragma once

#include <functional>
#include <string>

#include "result/result.hpp"
#include "view/page.hpp"

namespace gpudyno {

/// The page of --html: the verdict and the findings, another tool's `lead`, and each device.
std::string render_machine_page(const Result& result, const std::function<void(Page&)>& lead = {});

}  // namespace gpudyno
