#pragma once

#include "machine/views/figures.hpp"
#include "view/page.hpp"

namespace gpudyno {

/// Rate against operations per byte: the roofs, and under them the kernels that count both. Adds
/// nothing if there is no such kernel or no roof.
void add_roofline(Page& page, const Spec& spec, const Measurements& measured);

}  // namespace gpudyno
