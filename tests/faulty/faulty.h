// A seeded array with one flaw, at one element.
#ifndef GPUDYNO_TESTS_FAULTY_H
#define GPUDYNO_TESTS_FAULTY_H

#ifndef __OPENCL_VERSION__
#include "core/seeded.h"
#endif

#define FLAW_NONE 0U
#define FLAW_SKIP 1U
#define FLAW_NAN 2U
#define FLAW_ULPS 3U
#define FLAW_CRASH 4U
#define FLAW_HANG 5U
#define FLAWED_ELEMENT 777U

GPUDYNO_BEGIN_NAMESPACE

GPUDYNO_INLINE u64 flawed_place(u64 index, u32 flaw) {
  return index == FLAWED_ELEMENT && flaw == FLAW_CRASH ? (u64)1 << 44 : index;
}

GPUDYNO_INLINE float flawed_value(u64 index, u32 flaw) {
  const float right = seeded_float(1, index);
  if (index != FLAWED_ELEMENT) return right;
  if (flaw == FLAW_NAN) return float_of_bits(0x7fc00000U);
  if (flaw == FLAW_ULPS) return float_of_bits(bits_of_float(right) + 3);
  // Far past the deadline, yet it ends by itself within seconds.
  u32 state = bits_of_float(right);
  for (u32 step = 0; flaw == FLAW_HANG && step < 500000000U; ++step) {
    state = (state ^ (state >> 7)) * GPUDYNO_SEEDED_MIX_1 + step;
  }
  return state == 1 ? 0 : right;
}

GPUDYNO_END_NAMESPACE

#endif
