#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// For each hybrid job among one device's timed measurements: whether the mix wins, and its split.
std::string describe_hybrid(const Spec& spec, const std::vector<const Measurement*>& timed);

}  // namespace gpudyno
