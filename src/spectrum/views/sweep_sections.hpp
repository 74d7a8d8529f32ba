// The parts of the page that show drifts and pulses.
#pragma once

#include "spectrum/stream/analysis.hpp"
#include "view/page.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t hits_on_page = 20;

/// Adds nothing without hits.
void add_drifts(Page& page, const Analysis& outcome);
void add_pulses(Page& page, const Analysis& outcome);

}  // namespace gpudyno::spectrum
