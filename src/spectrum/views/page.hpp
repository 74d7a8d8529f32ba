#pragma once

#include <string>
#include <vector>

#include "spectrum/stream/analysis.hpp"

namespace gpudyno::spectrum {

/// One self-contained page: for each length the waterfall, the mean spectrum and the spikes.
std::string render_page(const Analysis& outcome, const std::vector<std::string>& warnings);

}  // namespace gpudyno::spectrum
