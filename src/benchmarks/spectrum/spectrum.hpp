#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

Group spectrum_group();

}  // namespace gpudyno
