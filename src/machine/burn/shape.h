// What the burn's kernels and their host code agree on.
//
// Matrices are n × n, and c[j * n + i] is row i of a times row j of b. Their elements are whole
// numbers below 256, which every 16-bit float holds, and whose sums stay below 2^24: so every
// device, in any order of summation, must give the same GEMM to the bit.
#ifndef GPUDYNO_BENCHMARKS_BURN_SHAPE_H
#define GPUDYNO_BENCHMARKS_BURN_SHAPE_H

#ifndef __OPENCL_VERSION__
#ifndef GPUDYNO_CORE_SEEDED_H
#include "core/seeded.h"
#endif
#endif

#define BURN_THREADS 256U
#define BURN_TILE 64U
#define BURN_TENSOR_ROWS 128U
#define BURN_TENSOR_COLUMNS 256U
/// The tensor kernel's inputs hold this many values of k for every row, and then the next as many,
/// so that it reads whole cache lines.
#define BURN_TENSOR_SLAB 32U
#define BURN_POISON 0xffffffffU

GPUDYNO_BEGIN_NAMESPACE

/// Odd, so that no change of one element leaves a weighted sum as it was.
GPUDYNO_INLINE u32 row_weight(u32 row) { return (row * GPUDYNO_SEEDED_STEP >> 7) | 1U; }

/// An element's term of its column's sum. What is not a whole number in range counts by its bits.
GPUDYNO_INLINE u32 checksum_term(float value, u32 row) {
  const bool whole = value > -0x1p24F && value < 0x1p24F && (float)(i32)value == value;
  return (whole ? (u32)(i32)value : bits_of_float(value)) * row_weight(row);
}

/// Each odd pass holds the inverse of the one before, so that every bit is tried both ways.
GPUDYNO_INLINE u32 pattern_word(u32 pass, u64 index) {
  u32 word = seeded_counter(pass / 2, index);
  word = (word ^ (word >> 16)) * GPUDYNO_SEEDED_MIX_1;
  word ^= word >> 13;
  return pass % 2 == 0 ? word : ~word;
}

GPUDYNO_END_NAMESPACE

#endif
