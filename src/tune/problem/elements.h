// The types that a kernel's data can have, and their conversions, for the host and any device.
#ifndef GPUDYNO_TUNE_PROBLEM_ELEMENTS_H
#define GPUDYNO_TUNE_PROBLEM_ELEMENTS_H

#ifdef __OPENCL_VERSION__
#define bits_of_double as_ulong
#define double_of_bits as_double
#else
#include <math.h>  // NOLINT(modernize-deprecated-headers): names as OpenCL has them

#include "core/portable.h"
#endif

GPUDYNO_BEGIN_NAMESPACE

#ifndef __OPENCL_VERSION__
GPUDYNO_INLINE u64 bits_of_double(double value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

GPUDYNO_INLINE double double_of_bits(u64 bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}
#endif

// NOLINTBEGIN(clang-analyzer-core.BitwiseShift): it cannot know that the formats are real ones

/// One real or whole number. A complex element is two of them.
struct NumberFormat {
  i32 bits;
  i32 fraction_bits;  ///< Zero in a whole number.
  i32 is_signed;
};

GPUDYNO_INLINE u64 low_bits(i32 count) { return count == 64 ? ~(u64)0 : ((u64)1 << count) - 1; }

GPUDYNO_INLINE i32 exponent_bias(struct NumberFormat format) {
  return (1 << (format.bits - format.fraction_bits - 2)) - 1;
}

/// The exponent of a real number as large as `magnitude`; subnormals have the least.
GPUDYNO_INLINE i32 exponent_in(struct NumberFormat format, double magnitude) {
  const i32 exponent = (i32)(bits_of_double(magnitude) >> 52) - 1023;
  return exponent > -exponent_bias(format) ? exponent : 1 - exponent_bias(format);
}

GPUDYNO_INLINE double number_of_bits(struct NumberFormat format, u64 bits) {
  if (format.fraction_bits == 23) return float_of_bits((u32)bits);
  if (format.fraction_bits == 52) return double_of_bits(bits);
  const int negative = format.is_signed != 0 && bits >> (format.bits - 1) != 0 ? 1 : 0;
  if (format.fraction_bits == 0) {
    return negative != 0 ? (double)(i64)(bits | ~low_bits(format.bits)) : (double)bits;
  }
  const i32 biased = (i32)((bits & low_bits(format.bits - 1)) >> format.fraction_bits);
  const u64 fraction = bits & low_bits(format.fraction_bits);
  const double magnitude =
      biased > 2 * exponent_bias(format)
          ? double_of_bits((u64)0x7ff << 52 | fraction << (52 - format.fraction_bits))
          : ldexp((double)(biased == 0 ? fraction : fraction | (u64)1 << format.fraction_bits),
                  (biased == 0 ? 1 : biased) - exponent_bias(format) - format.fraction_bits);
  return negative != 0 ? -magnitude : magnitude;
}

/// Real numbers round to nearest, and whole numbers down. A whole number must be in range.
GPUDYNO_INLINE u64 bits_of_number(struct NumberFormat format, double value) {
  if (format.fraction_bits == 23) return bits_of_float((float)value);
  if (format.fraction_bits == 52) return bits_of_double(value);
  if (format.fraction_bits == 0) {
    return (value < 0 ? (u64)(i64)floor(value) : (u64)value) & low_bits(format.bits);
  }
  const u64 sign = bits_of_double(value) >> 63 << (format.bits - 1);
  const u64 infinity = low_bits(format.bits - 1) & ~low_bits(format.fraction_bits);
  const i32 exponent = exponent_in(format, fabs(value));
  if (exponent > exponent_bias(format)) return sign | infinity | (isnan(value) ? 1 : 0);
  // A significand that rounds up to the next power of two carries into the exponent.
  return sign | (((u64)(exponent + exponent_bias(format) - 1) << format.fraction_bits) +
                 (u64)rint(ldexp(fabs(value), format.fraction_bits - exponent)));
}

// NOLINTEND(clang-analyzer-core.BitwiseShift)

GPUDYNO_END_NAMESPACE

#endif
