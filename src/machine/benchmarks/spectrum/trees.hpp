// spectrum.drift: the tree search of `gpudyno drift` in a Green Bank filterbank that is resident.
#pragma once

#include "measure/bench.hpp"

namespace gpudyno {

void race_trees(Bench& bench);

}  // namespace gpudyno
