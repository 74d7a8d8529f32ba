// What each probe's figures mean for a kernel. A sentence is empty if its figures are missing.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace gpudyno {

/// One device's measurements that have a time.
using Timed = std::vector<const Measurement*>;

std::string access_lesson(const Spec& spec, const Timed& timed);
std::string atomics_lesson(const Spec& spec, const Timed& timed);
std::string warp_lesson(const Spec& spec, const Timed& timed);
std::string registers_lesson(const Spec& spec, const Timed& timed);
std::string precision_lesson(const Spec& spec, const Timed& timed);

/// The 32-bit operands that each processing unit can get in a second.
inline double operands_a_unit(double bytes_per_second, double processing_units) {
  return bytes_per_second / 4 / processing_units;
}

}  // namespace gpudyno
