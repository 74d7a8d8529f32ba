#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

Group memory_group();

}  // namespace gpudyno
