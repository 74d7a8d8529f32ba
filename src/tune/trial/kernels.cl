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

KERNEL fill_random(GLOBAL u64* out, struct NumberFormat format, i32 normal, double offset,
                   double spread, u64 seed, u64 count, u32 rows) {
  EACH_INDEX(i, count) {
    const u64 random = mixed(mixed(seed) + i * 0x9e3779b97f4a7c15UL);
    double unit = (double)(random >> 11) * 0x1p-53;
    if (normal != 0) {
      // Box and Muller's method in f32, with more random bits below for the sake of f64.
      const float radius = sqrt(-2 * log((float)((random >> 40) + 1) * 0x1p-24F));
      const float angle = (float)(random & 0xffffff) * (6.2831853F * 0x1p-24F);
      unit = (double)(radius * cos(angle)) * (1 + (double)(mixed(random) >> 11) * 0x1p-77);
    }
    store_bits(out, format.bits, i, bits_of_number(format, offset + spread * unit));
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
// complex answer, whichever is largest; or within atol + rtol × its answer.
KERNEL compare_numbers(GLOBAL const u64* values, struct NumberFormat format,
                       GLOBAL const u64* answers, struct NumberFormat answer_format, i32 is_complex,
                       double max_ulp, double scale, double atol, double rtol,
                       GLOBAL struct Comparison* tallies, u64 count, u32 rows) {
  SHARED struct Comparison parts[TALLY_THREADS];
  struct Comparison all = {0, 0, 0, 0, 0, 0};
  const int real = format.fraction_bits > 0;
  EACH_INDEX(i, count) {
    const u64 bits = load_bits(values, format.bits, i);
    const u64 answer_bits = load_bits(answers, answer_format.bits, i);
    const double value = number_of_bits(format, bits);
    const double answer = number_of_bits(answer_format, answer_bits);
    struct Comparison one = {0, 0, isfinite(answer) ? answer * answer : 0, 1, i, 0};
    if (real && bits == low_bits(format.bits)) {
      one.poisoned = 1;
    } else if (!isfinite(value) || !isfinite(answer)) {
      const double rounded = number_of_bits(format, bits_of_number(format, answer));
      if (value == rounded || (isnan(value) && isnan(answer))) one.wrong = 0;
    } else {
      double distance = fabs(value - answer);
      // Neighbouring 64-bit integers can be the same double.
      if (!real && distance == 0 && bits != answer_bits) distance = 1;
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
    all = merged_comparison(all, one);
  }
  parts[thread_index()] = all;
  sync_threads();
  if (thread_index() == 0) {
    for (u32 other = 1; other < block_threads(); ++other)
      all = merged_comparison(all, parts[other]);
    tallies[block_index()] = all;
  }
}
