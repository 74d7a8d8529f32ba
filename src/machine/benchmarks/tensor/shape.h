// What the checked GEMM's kernels and their host code agree on.
//
// Matrices are n × n, and c[j * n + i] is row i of a times row j of b. Their elements are whole
// numbers that their type holds exactly, and whose sums stay below 2^24: so every
// device, in any order of summation, must give the same GEMM to the bit.
#ifndef GPUDYNO_BENCHMARKS_TENSOR_SHAPE_H
#define GPUDYNO_BENCHMARKS_TENSOR_SHAPE_H

#ifndef __OPENCL_VERSION__
#ifndef GPUDYNO_CORE_SEEDED_H
#include "core/seeded.h"
#endif
#endif

#define TENSOR_THREADS 256U
#define PLAIN_TILE 64U
#define TENSOR_ROWS 128U
#define TENSOR_COLUMNS 256U
/// The tensor kernel's inputs hold this many values of k for every row, and then the next as many,
/// so that it reads whole cache lines.
#define TENSOR_SLAB 32U
#define TENSOR_POISON 0xffffffffU

GPUDYNO_BEGIN_NAMESPACE

/// Odd, so that no change of one element leaves a weighted sum as it was.
GPUDYNO_INLINE u32 row_weight(u32 row) { return (row * GPUDYNO_SEEDED_STEP >> 7) | 1U; }

/// An element's term of its column's sum. What is not a whole number in range counts by its bits,
/// as do the `integers` of an int8 GEMM.
GPUDYNO_INLINE u32 checksum_term(float value, u32 integers, u32 row) {
  const bool whole =
      integers == 0 && value > -0x1p24F && value < 0x1p24F && (float)(i32)value == value;
  return (whole ? (u32)(i32)value : bits_of_float(value)) * row_weight(row);
}

GPUDYNO_END_NAMESPACE

#endif
