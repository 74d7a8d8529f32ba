// The parts of the page that show drifts and pulses.
#pragma once

#include "spectrum/stream/outcome.hpp"
#include "view/page.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t hits_on_page = 20;

/// Adds nothing without hits.
void add_drifts(Page& page, const Outcome& outcome);
void add_pulses(Page& page, const Outcome& outcome);

}  // namespace gpudyno::spectrum
