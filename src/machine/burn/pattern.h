// The pattern of the memory test, for its kernel and its host code.
#ifndef GPUDYNO_BURN_PATTERN_H
#define GPUDYNO_BURN_PATTERN_H

#ifndef __OPENCL_VERSION__
#ifndef GPUDYNO_CORE_SEEDED_H
#include "core/seeded.h"
#endif
#endif

GPUDYNO_BEGIN_NAMESPACE

/// Each odd pass holds the inverse of the one before, so that every bit is tried both ways.
GPUDYNO_INLINE u32 pattern_word(u32 pass, u64 index) {
  u32 word = seeded_counter(pass / 2, index);
  word = (word ^ (word >> 16)) * GPUDYNO_SEEDED_MIX_1;
  word ^= word >> 13;
  return pass % 2 == 0 ? word : ~word;
}

GPUDYNO_END_NAMESPACE

#endif
