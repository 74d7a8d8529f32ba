// Five ways to keep a number through a long calculation. Each has two steps:
//   add(sum, term)       is sum + term
//   advance(x, h, rate)  is x + h × rate
// They hold only while no compiler fuses or reorders what is written here.
#ifndef GPUDYNO_BENCHMARKS_PROBES_PRECISION_METHODS_H
#define GPUDYNO_BENCHMARKS_PROBES_PRECISION_METHODS_H

#ifndef __OPENCL_VERSION__
#include <cmath>

#include "core/portable.h"
#define HAS_F64
#else
#define fmaf fma
#endif

// Threads this far apart do the same calculation.
#define DISTINCT_RUNS 5U
// A long sum goes round a table of this many terms, from the thread's own start.
#define SUM_TERMS 2048U
#define TIME_STEP 0.001F

GPUDYNO_BEGIN_NAMESPACE

/// The number high + low.
struct FloatPair {
  float high;
  float low;
};

GPUDYNO_INLINE struct FloatPair plain_add(struct FloatPair sum, float term) {
  sum.high += term;
  return sum;
}

GPUDYNO_INLINE struct FloatPair plain_advance(struct FloatPair x, float h, struct FloatPair rate) {
  x.high = fmaf(h, rate.high, x.high);
  return x;
}

/// Exact if `small` is not the larger.
GPUDYNO_INLINE struct FloatPair renormalised(float large, float small) {
  struct FloatPair sum = {large + small, 0};
  sum.low = small - (sum.high - large);
  return sum;
}

/// Kahan's sum: what one addition loses joins the next term.
GPUDYNO_INLINE struct FloatPair compensated_add(struct FloatPair sum, float term) {
  return renormalised(sum.high, term + sum.low);
}

GPUDYNO_INLINE struct FloatPair compensated_advance(struct FloatPair x, float h,
                                                    struct FloatPair rate) {
  return renormalised(x.high, fmaf(h, rate.high, x.low));
}

/// Exact whichever is the larger.
GPUDYNO_INLINE struct FloatPair exact_sum(float a, float b) {
  struct FloatPair sum = {a + b, 0};
  const float from_b = sum.high - a;
  sum.low = (a - (sum.high - from_b)) + (b - from_b);
  return sum;
}

GPUDYNO_INLINE struct FloatPair paired_add(struct FloatPair sum, float term) {
  const struct FloatPair highs = exact_sum(sum.high, term);
  return renormalised(highs.high, highs.low + sum.low);
}

GPUDYNO_INLINE struct FloatPair paired_advance(struct FloatPair x, float h, struct FloatPair rate) {
  const float product = h * rate.high;
  const float rest = fmaf(h, rate.low, fmaf(h, rate.high, -product));
  const struct FloatPair highs = exact_sum(x.high, product);
  return renormalised(highs.high, highs.low + (x.low + rest));
}

#ifdef HAS_F64
/// Terms and increments in f32, totals in f64.
GPUDYNO_INLINE double mixed_add(double sum, float term) { return sum + term; }

GPUDYNO_INLINE double mixed_advance(double x, float h, double rate) {
  return x + (double)(h * (float)rate);
}

GPUDYNO_INLINE double double_add(double sum, double term) { return sum + term; }

GPUDYNO_INLINE double double_advance(double x, float h, double rate) {
  return fma((double)h, rate, x);
}
#endif

GPUDYNO_END_NAMESPACE

#endif
