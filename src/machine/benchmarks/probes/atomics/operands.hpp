// What the threads of the atomics probe hand in, for the kernels and their check.
#pragma once

#include "core/seeded.h"

namespace gpudyno {

inline constexpr u32 atomics_a_round = 8;
inline constexpr u32 atomic_block_threads = 256;
/// Sums of floats are exact, and so in any order the same, while they stay under 2^24.
inline constexpr u32 largest_addend = 3;

/// Never zero. Those of 64-bit integers are large enough to carry into the upper half.
GPUDYNO_INLINE i64 addend_of(u32 thread, bool has_sign, bool long_integer) {
  const auto random = static_cast<u32>(seeded_integer(21, thread));
  const i64 size = static_cast<i64>(1 + (random >> 1) % largest_addend) << (long_integer ? 30 : 0);
  return has_sign && (random & 1) != 0 ? -size : size;
}

/// The bits that a thread exchanges at step 0. They count up from there.
GPUDYNO_INLINE u64 first_token_of(u32 thread) {
  return static_cast<u64>(seeded_integer(22, thread)) * 0x9e3779b97f4a7c15U;
}

}  // namespace gpudyno
