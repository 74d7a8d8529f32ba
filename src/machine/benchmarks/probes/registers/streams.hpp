// What the register probe's kernels and their reference agree on.
#pragma once

#include "core/seeded.h"

namespace gpudyno {

/// Value i of a thread starts from input (thread % distinct_values + i), and the inputs repeat.
inline constexpr u32 distinct_values = 13;
inline constexpr u32 register_inputs = 512;
inline constexpr float chaotic_addend = -1.9F;
/// Every multiplication changes the bits, and millions of them do not overflow.
inline constexpr float gentle_factor = 1 + 0x1p-20F;

/// The steps that each of a thread's values takes in a round, so that the loop costs little.
GPUDYNO_INLINE constexpr u32 steps_of_values(u32 values) {
  return values >= 128 ? 2 : 256 / values;
}

/// In the kernels that mix instructions: of each kind.
inline constexpr u32 mixed_values = 8;
inline constexpr u32 mixed_steps = 16;

/// Two instructions that the compiler cannot fold into fewer, however often they are repeated.
GPUDYNO_INLINE void two_integer_steps(u32& a, u32& b) {
  a = a + b + 0x9e3779b9U;
  b ^= a;
}

}  // namespace gpudyno
