// What each probe's figures mean for a kernel. A sentence is empty if its figures are missing.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

std::string access_lesson(const Spec& spec, const Measurements& timed);
std::string atomics_lesson(const Spec& spec, const Measurements& timed);
std::string warp_lesson(const Spec& spec, const Measurements& timed);
std::string registers_lesson(const Spec& spec, const Measurements& timed);
std::string precision_lesson(const Spec& spec, const Measurements& timed);

/// The 32-bit operands that each processing unit can get in a second.
inline double operands_per_lane(double bytes_per_second, double processing_units) {
  return bytes_per_second / 4 / processing_units;
}

}  // namespace gpudyno
