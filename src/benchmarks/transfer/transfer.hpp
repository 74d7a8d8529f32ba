#pragma once

#include "benchmarks/catalog.hpp"

namespace gpudyno {

Group transfer_group();

}  // namespace gpudyno
