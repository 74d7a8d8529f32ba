#pragma once

#include <string>
#include <vector>

#include "spectrum/stream/analysis.hpp"
#include "view/page.hpp"

namespace gpudyno::spectrum {

/// One self-contained page: for each length the waterfall, the mean spectrum and the spikes.
std::string render_page(const Analysis& outcome, const std::vector<std::string>& warnings);

// Parts of that page.
inline constexpr std::size_t hits_on_page = 20;
/// Adds nothing without hits.
void add_drifts(Page& page, const Analysis& outcome);
void add_pulses(Page& page, const Analysis& outcome);

}  // namespace gpudyno::spectrum
