// What a saved winner may be handed out for.
#pragma once

#include "tune/winners/store.hpp"

namespace gpudyno {

/// Whether its conditions hold at these sizes, and nothing is known against them. Sizes that are
/// left out are its own, or follow from the others.
bool is_valid_at(const Winner& winner, const SizeValues& asked);

/// Whether its sources, its data or its problem file, sizes apart, are there and have changed.
bool is_outdated(const Winner& winner);

}  // namespace gpudyno
