// The transfers that need more than one card.
#pragma once

#include "measure/bench.hpp"

namespace gpudyno {

/// Their rate together, which the first card records for all.
void measure_all_cards_at_once(Bench& bench, Device& host);

/// From this card to each other one.
void measure_card_to_card(Bench& bench);

}  // namespace gpudyno
