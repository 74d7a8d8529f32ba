// The exact reference for element-wise arithmetic on seeded data. Seeded floats are multiples of
// 2^-23, so the answers are whole numbers of 2^-46. Integer units compute them: no rounding, no
// need for f64, and nothing shared with the arithmetic that is being checked.
#ifndef GPUDYNO_MEASURE_EXACT_H
#define GPUDYNO_MEASURE_EXACT_H

#ifndef __OPENCL_VERSION__
#include "core/seeded.h"
#endif

#define GPUDYNO_INFINITY_BITS 0x7f800000U

GPUDYNO_BEGIN_NAMESPACE

/// weight_a × a[i] + weight_b × b[i] for the seeded arrays a and b, with weights in units of
/// 2^-23. With both weights zero: a[2i]² + a[2i + 1]².
struct Formula {
  u32 seed_a;
  i32 weight_a;
  u32 seed_b;
  i32 weight_b;
};

/// What one thread has seen of an output.
struct ExactTally {
  float max_ulp;
  float sum_of_squares;
  u64 worst_index;
};

/// One over the ULP of a float this large.
GPUDYNO_INLINE float per_ulp_of(float scale) {
  return float_of_bits(((254U + 23U) << 23) - (bits_of_float(scale) & GPUDYNO_INFINITY_BITS));
}

/// The error of `value`, in ULPs of the sum of the terms' magnitudes.
GPUDYNO_INLINE float exact_ulps_off(float value, struct Formula formula, u64 index) {
  const int power = formula.weight_a == 0 && formula.weight_b == 0 ? 1 : 0;
  const i32 a = seeded_integer(formula.seed_a, power != 0 ? 2 * index : index);
  const i32 b = power != 0 ? seeded_integer(formula.seed_a, 2 * index + 1)
                           : seeded_integer(formula.seed_b, index);
  const i64 first = (i64)a * (power != 0 ? a : formula.weight_a);
  const i64 second = (i64)b * (power != 0 ? b : formula.weight_b);

  if ((bits_of_float(value) & 0x7fffffffU) > bits_of_float(0x1p15F)) {
    return float_of_bits(GPUDYNO_INFINITY_BITS);  // For NaN too.
  }
  const float scaled = value * 0x1p46F;
  const i64 whole = (i64)scaled;
  const float distance = (float)(whole - (first + second)) + (scaled - (float)whole);
  const i64 scale = (first < 0 ? -first : first) + (second < 0 ? -second : second);
  return (distance < 0 ? -distance : distance) * per_ulp_of((float)(scale | 1));
}

GPUDYNO_END_NAMESPACE

#endif
