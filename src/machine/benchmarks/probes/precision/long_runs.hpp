// A long sum and a long run of time steps, on the host: by each method, and in long double.
#pragma once

#include <string>
#include <vector>

#include "core/portable.h"
#include "core/ulp.hpp"

namespace gpudyno {

enum class Calculation : std::uint8_t {
  sum,       ///< Of positive terms.
  stepping,  ///< A mass on a spring, by the symplectic Euler rule.
};

/// The states of the distinct runs, as the words that the kernels keep.
struct LongRun {
  std::vector<u32> starts;
  std::vector<u32> ends;
  /// In ULPs of f32 for every method: of the sum, or of the spring's amplitude.
  UlpError error;
};

/// `method` is "plain", "compensated", "paired", "mixed" or "double".
LongRun long_run(Calculation calculation, const std::string& method, u64 steps);

const std::vector<float>& sum_terms();

}  // namespace gpudyno
