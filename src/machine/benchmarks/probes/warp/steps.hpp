// What the warp probe's kernels and their reference agree on.
#pragma once

#include "core/seeded.h"

namespace gpudyno {

inline constexpr u32 warp_steps_a_round = 32;
/// Threads this far apart start alike.
inline constexpr u32 distinct_warp_threads = 3 * 32;
/// A value lies under this so seldom that about every other warp has one.
inline constexpr u32 rare_value = UINT32_MAX / 46;

GPUDYNO_INLINE u32 first_value_of(u32 thread) {
  return static_cast<u32>(seeded_integer(31, thread % distinct_warp_threads)) * 257;
}

/// Every answer of the warp goes into the next question. A step must be reversible, or errors
/// would fade: that takes an even factor where the answer is a neighbour's value, else an odd one.
GPUDYNO_INLINE u32 next_value(u32 value, u32 answer, bool from_neighbour) {
  return value * (from_neighbour ? 0x9e3779b2U : 0x9e3779b1U) + answer;
}

/// Each branch of the divergent kernel follows x ← x² + c with its own c.
GPUDYNO_INLINE float constant_of_path(u32 path) { return -1.875F - static_cast<float>(path) / 512; }

GPUDYNO_INLINE float first_float_of(u32 path) { return seeded_float(32, path); }

}  // namespace gpudyno
