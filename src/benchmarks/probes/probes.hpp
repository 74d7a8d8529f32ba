// The groups that ask how a card behaves. None is part of the default run.
#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

Group access_group();
Group atomics_group();
Group warp_group();
Group registers_group();
Group precision_group();

}  // namespace gpudyno
