// ---- Rate against operations per byte ----

// A thread takes 64 bytes through `steps` steps of x ← x² + c, eight at a time where it can, so
// that the loop stays cheap.
#define INTENSITY_STEPS(count, values)                                              \
  _Pragma("unroll") for (u32 step = 0; step < (count); ++step) {                    \
    _Pragma("unroll") for (u32 i = 0; i < (values); ++i) x[i] = fma(x[i], x[i], c); \
  }

#define INTENSITY_KERNEL(name, Real, values)                                                  \
  KERNEL name(GLOBAL Real* RESTRICT out, GLOBAL const Real* RESTRICT in, Real c, u32 steps) { \
    const u64 first = (u64)block_index() * 256 * (values) + thread_index();                   \
    Real x[values];                                                                           \
    _Pragma("unroll") for (u32 i = 0; i < (values); ++i) x[i] = in[first + 256 * i];          \
    _Pragma("unroll 1") for (u32 group = 0; group < steps / 8; ++group){INTENSITY_STEPS(      \
        8, values)} _Pragma("unroll 1") for (u32 rest = 0; rest < steps % 8; ++rest){         \
        INTENSITY_STEPS(1, values)} _Pragma("unroll") for (u32 i = 0; i < (values); ++i)      \
        out[first + 256 * i] = x[i];                                                          \
  }

INTENSITY_KERNEL(intensity_f32, float, 16)
#ifdef HAS_F64
INTENSITY_KERNEL(intensity_f64, double, 8)
#endif

KERNEL repeat_pattern(GLOBAL u32* words, GLOBAL const u32* pattern, u32 period) {
  words[global_index()] = pattern[(u32)global_index() % period];
}

// Leaves the index of a word that differs, plus one, or leaves `found` alone.
KERNEL find_difference(GLOBAL const u32* words, GLOBAL const u32* pattern, u32 period,
                       GLOBAL u32* found) {
  const u32 index = (u32)global_index();
  if (words[index] != pattern[index % period]) *found = index + 1;
}

// ---- Long calculations, a stretch a launch. A thread's state is two numbers. ----

#define LONG_KERNELS(method, Number, Term)                                               \
  KERNEL sum_##method(GLOBAL Number* states, u32 steps, GLOBAL const float* all_terms) { \
    SHARED Term terms[SUM_TERMS + DISTINCT_RUNS];                                        \
    for (u32 i = thread_index(); i < SUM_TERMS + DISTINCT_RUNS; i += block_threads()) {  \
      terms[i] = all_terms[i];                                                           \
    }                                                                                    \
    sync_threads();                                                                      \
    const u32 start = (u32)global_index() % DISTINCT_RUNS;                               \
    Number sum = states[2 * global_index()];                                             \
    _Pragma("unroll 1") for (u32 step = 0; step < steps; step += 32) {                   \
      _Pragma("unroll") for (u32 i = 0; i < 32; ++i) {                                   \
        sum = method##_add(sum, terms[start + step % SUM_TERMS + i]);                    \
      }                                                                                  \
    }                                                                                    \
    states[2 * global_index()] = sum;                                                    \
  }                                                                                      \
                                                                                         \
  KERNEL stepping_##method(GLOBAL Number* states, u32 steps) {                           \
    Number x = states[2 * global_index()];                                               \
    Number v = states[2 * global_index() + 1];                                           \
    _Pragma("unroll 1") for (u32 step = 0; step < steps; step += 32) {                   \
      _Pragma("unroll") for (u32 i = 0; i < 32; ++i) {                                   \
        v = method##_advance(v, -TIME_STEP, x);                                          \
        x = method##_advance(x, TIME_STEP, v);                                           \
      }                                                                                  \
    }                                                                                    \
    states[2 * global_index()] = x;                                                      \
    states[2 * global_index() + 1] = v;                                                  \
  }

LONG_KERNELS(plain, struct FloatPair, float)
LONG_KERNELS(compensated, struct FloatPair, float)
LONG_KERNELS(paired, struct FloatPair, float)
#ifdef HAS_F64
LONG_KERNELS(mixed, double, float)
LONG_KERNELS(double, double, double)
#endif
