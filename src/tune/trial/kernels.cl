// NOLINTBEGIN: kernels_cpu.cpp includes this, but it is the C that CUDA and OpenCL share.

// Each block takes `rows` rows of one number a thread.
#define EACH_INDEX(i, count)                                                          \
  for (u64 i = (u64)block_index() * rows * block_threads() + thread_index(), row = 0; \
       row < rows && i < (count); ++row, i += block_threads())

DEVICE_INLINE u64 load_bits(GLOBAL const u64* numbers, i32 bits, u64 i) {
  if (bits == 32) return ((GLOBAL const u32*)numbers)[i];
  if (bits == 16) return ((GLOBAL const unsigned short*)numbers)[i];
  return bits == 8 ? ((GLOBAL const unsigned char*)numbers)[i] : numbers[i];
}

DEVICE_INLINE void store_bits(GLOBAL u64* numbers, i32 bits, u64 i, u64 value) {
  if (bits == 64) numbers[i] = value;
  if (bits == 32) ((GLOBAL u32*)numbers)[i] = (u32)value;
  if (bits == 16) ((GLOBAL unsigned short*)numbers)[i] = (unsigned short)value;
  if (bits == 8) ((GLOBAL unsigned char*)numbers)[i] = (unsigned char)value;
}

// SplitMix64's finaliser.
DEVICE_INLINE u64 mixed(u64 x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
  return x ^ (x >> 31);
}

DEVICE_INLINE u64 random_bits(u64 seed, u64 i) {
  return mixed(mixed(seed) + i * 0x9e3779b97f4a7c15UL);
}

DEVICE_INLINE double unit_of(u64 random) { return (double)(random >> 11) * 0x1p-53; }

// Writes one number in each of `count` stretches of `stride`; referee/patterns.hpp has the rest.
// A number depends on its index alone, so that a second call can undo a change.
KERNEL fill_random(GLOBAL u64* out, struct NumberFormat format, i32 normal, double offset,
                   double spread, u64 seed, u64 row_length, i32 rising, double octaves,
                   double centre, i32 whole, u64 stride, u64 place_seed, u64 count, u32 rows) {
  EACH_INDEX(stretch, count) {
    const u64 i =
        stride == 1 ? stretch : stretch * stride + random_bits(place_seed, stretch) % stride;
    const u64 random = random_bits(seed, i);
    double unit = unit_of(random);
    if (normal != 0) {
      // Box and Muller's method in f32, with more random bits below for the sake of f64.
      const float radius = sqrt(-2 * log((float)((random >> 40) + 1) * 0x1p-24F));
      const float angle = (float)(random & 0xffffff) * (6.2831853F * 0x1p-24F);
      unit = (double)(radius * cos(angle)) * (1 + (double)(mixed(random) >> 11) * 0x1p-77);
    }
    if (rising != 0) unit = ((double)(i % row_length) + unit) / (double)row_length;
    double value = offset + spread * unit;
    if (octaves > 0) {
      const double shrunk = octaves * unit_of(random_bits(~seed, i / row_length));
      value = centre + (value - centre) * (double)exp2(-(float)shrunk);
    }
    if (whole != 0) value = floor(value);
    // Rounding must not carry a whole number to the end of its range, which is not in it.
    if (format.fraction_bits == 0 && value >= offset + spread) value = offset;
    store_bits(out, format.bits, i, bits_of_number(format, value));
  }
}

// Moves each real number by a half to a whole `share` of itself, up or down at random. A negative
// share makes the opposite moves. Zeros move too, so that ties among them break.
KERNEL nudge(GLOBAL u64* numbers, struct NumberFormat format, double share, u64 seed, u64 count,
             u32 rows) {
  EACH_INDEX(i, count) {
    const u64 random = random_bits(seed, i);
    const double step = (0.5 + unit_of(random) / 2) * ((random & 1) != 0 ? share : -share);
    const double value = number_of_bits(format, load_bits(numbers, format.bits, i));
    const double least = ldexp(step / fabs(share), 2 - exponent_bias(format));
    store_bits(numbers, format.bits, i,
               bits_of_number(format, value == 0 ? least : value + value * step));
  }
}

// Raises each number's slack to `factor` times the distance of `others` from its answer.
KERNEL raise_slack(GLOBAL double* slack, GLOBAL const u64* others, struct NumberFormat format,
                   GLOBAL const u64* answers, struct NumberFormat answer_format, double factor,
                   u64 count, u32 rows) {
  EACH_INDEX(i, count) {
    const double other = number_of_bits(format, load_bits(others, format.bits, i));
    const double answer = number_of_bits(answer_format, load_bits(answers, answer_format.bits, i));
    const double moved = factor * fabs(other - answer);
    slack[i] = isfinite(moved) ? fmax(slack[i], moved) : double_of_bits((u64)0x7ff << 52);
  }
}

KERNEL fill_value(GLOBAL u64* out, i32 bits, u64 even, u64 odd, u64 count, u32 rows) {
  EACH_INDEX(i, count) store_bits(out, bits, i, i % 2 == 0 ? even : odd);
}

KERNEL widen(GLOBAL double* out, GLOBAL const u64* in, struct NumberFormat format, u64 count,
             u32 rows) {
  EACH_INDEX(i, count) out[i] = number_of_bits(format, load_bits(in, format.bits, i));
}

// Of the bytes from `begin` to `end`, which lie in `count` words.
KERNEL hash_bytes(GLOBAL const u64* words, u64 begin, u64 end, GLOBAL u64* hashes, u32 slot,
                  u64 count, u32 rows) {
  SHARED u64 parts[TALLY_THREADS];
  u64 hash = 0;
  EACH_INDEX(i, count) {
    u64 word = words[begin / 8 + i];
    if (i == 0) word &= ~low_bits((i32)(begin % 8) * 8);
    if (i == count - 1 && end % 8 != 0) word &= low_bits((i32)(end % 8) * 8);
    hash += mixed(word + i * 0x9e3779b97f4a7c15UL);
  }
  parts[thread_index()] = hash;
  sync_threads();
  if (thread_index() == 0) {
    for (u32 other = 1; other < block_threads(); ++other) hash += parts[other];
    hashes[slot + block_index()] = hash;
  }
}

// A number is right within `max_ulp` ULPs of its answer, of `scale`, or of the other part of its
// complex answer, whichever is largest; or within atol + rtol × its answer. Its slack, if there is
// any, comes on top.
KERNEL compare_numbers(GLOBAL const u64* values, struct NumberFormat format,
                       GLOBAL const u64* answers, struct NumberFormat answer_format, i32 is_complex,
                       double max_ulp, double scale, double atol, double rtol, double largest,
                       GLOBAL const double* slack, i32 has_slack,
                       GLOBAL struct NumberTally* tallies, u64 count, u32 rows) {
  SHARED struct NumberTally parts[TALLY_THREADS];
  struct NumberTally all = {0, 0, 0, 0, 0, 0, 0, 0, 0};
  const int real = format.fraction_bits > 0;
  EACH_INDEX(i, count) {
    const u64 bits = load_bits(values, format.bits, i);
    const u64 answer_bits = load_bits(answers, answer_format.bits, i);
    const double value = number_of_bits(format, bits);
    const double answer = number_of_bits(answer_format, answer_bits);
    const double own_slack = has_slack != 0 ? slack[i] : 0;
    const double size = isfinite(answer) ? fabs(answer) : 0;
    struct NumberTally one = {0, 0, 0, size * size, size, 0, 1, i, 0};
    if ((largest > 0 && !(fabs(answer) < largest)) || isinf(own_slack)) {
      one.answer_squares = one.answer_peak = 0;
      one.left_out = 1;
      one.wrong = 0;
    } else if (real && bits == low_bits(format.bits)) {
      one.poisoned = 1;
    } else if (!isfinite(value) || !isfinite(answer)) {
      const double rounded = number_of_bits(format, bits_of_number(format, answer));
      if (value == rounded || (isnan(value) && isnan(answer))) one.wrong = 0;
    } else {
      double distance = fabs(value - answer);
      // Neighbouring 64-bit integers can be the same double.
      if (!real && distance == 0 && format.bits == answer_format.bits && bits != answer_bits)
        distance = 1;
      one.distances = distance;
      distance = fmax(0.0, distance - own_slack);
      one.max_ulp = distance;
      if (real) {
        double magnitude = fmax(fabs(answer), scale);
        if (is_complex != 0) {
          const double other =
              number_of_bits(answer_format, load_bits(answers, answer_format.bits, i ^ 1));
          if (isfinite(other)) magnitude = fmax(magnitude, fabs(other));
        }
        one.max_ulp =
            fmin(ldexp(distance, format.fraction_bits - exponent_in(format, magnitude)), 1e100);
      }
      one.ulp_squares = one.max_ulp * one.max_ulp;
      if (one.max_ulp <= max_ulp || distance <= atol + rtol * fabs(answer)) one.wrong = 0;
    }
    all = merged_tally(all, one);
  }
  parts[thread_index()] = all;
  sync_threads();
  if (thread_index() == 0) {
    for (u32 other = 1; other < block_threads(); ++other) all = merged_tally(all, parts[other]);
    tallies[block_index()] = all;
  }
}

// NOLINTEND
