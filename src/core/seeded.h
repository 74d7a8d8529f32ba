// Random data as a function of seed and index, so that any device can make or check any element.
#ifndef GPUDYNO_CORE_SEEDED_H
#define GPUDYNO_CORE_SEEDED_H

#ifndef __OPENCL_VERSION__
#include "core/portable.h"
#endif

#define GPUDYNO_SEEDED_STEP 0x9e3779b9U
#define GPUDYNO_SEEDED_MIX_1 0x85ebca6bU
#define GPUDYNO_SEEDED_MIX_2 0xc2b2ae35U

GPUDYNO_BEGIN_NAMESPACE

/// Neighbouring indices are GPUDYNO_SEEDED_STEP apart, except across a multiple of 2^32.
GPUDYNO_INLINE u32 seeded_counter(u32 seed, u64 index) {
  return (u32)index * GPUDYNO_SEEDED_STEP + (u32)(index >> 32) * GPUDYNO_SEEDED_MIX_2 +
         (seed + 1) * GPUDYNO_SEEDED_MIX_1;
}

/// A whole number from -2^23 to 2^23 - 1. Cheap enough to be made at the speed of memory.
GPUDYNO_INLINE i32 seeded_from_counter(u32 counter) {
  counter = (counter ^ (counter >> 16)) * GPUDYNO_SEEDED_MIX_1;
  counter = (counter ^ (counter >> 13)) * GPUDYNO_SEEDED_MIX_2;
  return (i32)counter >> 8;
}

GPUDYNO_INLINE i32 seeded_integer(u32 seed, u64 index) {
  return seeded_from_counter(seeded_counter(seed, index));
}

/// Uniform in [-1, 1), and a multiple of 2^-23: sums of products are exact in 64-bit integers.
GPUDYNO_INLINE float seeded_float(u32 seed, u64 index) {
  return (float)seeded_integer(seed, index) * 0x1p-23F;
}

GPUDYNO_END_NAMESPACE

#endif
