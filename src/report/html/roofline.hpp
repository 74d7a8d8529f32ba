#pragma once

#include "report/figures.hpp"
#include "report/html/page.hpp"

namespace gpudyno {

/// Rate against operations a byte: the roofs, and under them the kernels that count both. Adds
/// nothing if there is no such kernel or no roof.
void add_roofline(Page& page, const Spec& spec, const Measurements& measured);

}  // namespace gpudyno
