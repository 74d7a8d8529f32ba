// What the kernels that make and check data share with the host.
#ifndef GPUDYNO_TUNE_TRIAL_TALLY_H
#define GPUDYNO_TUNE_TRIAL_TALLY_H

#ifndef __OPENCL_VERSION__
#include "core/portable.h"
#endif

#define TALLY_THREADS 256

GPUDYNO_BEGIN_NAMESPACE

/// What one block saw when it compared numbers with their answers.
struct NumberTally {
  double max_ulp;
  double ulp_squares;
  double distances;
  double answer_squares;
  double answer_peak;
  u64 left_out;
  u64 wrong;
  u64 first_wrong;
  u64 poisoned;
};

GPUDYNO_INLINE struct NumberTally merged_tally(struct NumberTally a, struct NumberTally b) {
  a.max_ulp = b.max_ulp > a.max_ulp ? b.max_ulp : a.max_ulp;
  if (b.wrong > 0 && (a.wrong == 0 || b.first_wrong < a.first_wrong)) a.first_wrong = b.first_wrong;
  a.ulp_squares += b.ulp_squares;
  a.distances += b.distances;
  a.answer_squares += b.answer_squares;
  a.answer_peak = b.answer_peak > a.answer_peak ? b.answer_peak : a.answer_peak;
  a.left_out += b.left_out;
  a.wrong += b.wrong;
  a.poisoned += b.poisoned;
  return a;
}

GPUDYNO_END_NAMESPACE

#endif
