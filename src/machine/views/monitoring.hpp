// A judged Result for schedulers and monitors.
#pragma once

#include <string>

#include "result/result.hpp"

namespace gpudyno {

/// One line of at most 80 characters, with the action and the GPU that it is about.
std::string render_brief(const Result& result);

/// Prometheus's text format, without timestamps.
std::string render_prometheus(const Result& result);

}  // namespace gpudyno
