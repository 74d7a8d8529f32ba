// Floating-point chains follow x ← x² + c, which is chaotic: the bits never settle, and one wrong
// or missing step changes the end. Integer chains follow x ← x·c + c.

#define CHAIN_KERNEL(name, Type, STEP)                                                      \
  KERNEL name(GLOBAL Type* RESTRICT ends, GLOBAL const Type* RESTRICT starts, u32 rounds) { \
    const u32 threads = (u32)global_threads();                                              \
    const u32 thread = (u32)global_index();                                                 \
    const Type c = starts[DISTINCT_CHAINS];                                                 \
    Type x[CHAINS_A_THREAD];                                                                \
    _Pragma("unroll") for (u32 i = 0; i < CHAINS_A_THREAD; ++i) {                           \
      x[i] = starts[(i * threads + thread) % DISTINCT_CHAINS];                              \
    }                                                                                       \
    _Pragma("unroll 1") for (u32 round = 0; round < rounds; ++round) {                      \
      _Pragma("unroll") for (u32 step = 0; step < STEPS_A_ROUND; ++step) {                  \
        _Pragma("unroll") for (u32 i = 0; i < CHAINS_A_THREAD; ++i) x[i] = STEP(x[i], c);   \
      }                                                                                     \
    }                                                                                       \
    _Pragma("unroll") for (u32 i = 0; i < CHAINS_A_THREAD; ++i) {                           \
      ends[i * threads + thread] = x[i];                                                    \
    }                                                                                       \
  }

#define FLOAT_STEP(x, c) fma(x, x, c)
#define INTEGER_STEP(x, c) ((x) * (c) + (c))

CHAIN_KERNEL(chains_f32, float, FLOAT_STEP)
CHAIN_KERNEL(chains_i32, u32, INTEGER_STEP)

#ifdef HAS_F64
CHAIN_KERNEL(chains_f64, double, FLOAT_STEP)
#endif

// An element is a pair of halves, as the hardware takes them.
#if __CUDA_ARCH__ >= 530
DEVICE_INLINE u32 half_pair_step(u32 x, u32 c) {
  asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(c));
  return x;
}
CHAIN_KERNEL(chains_f16, u32, half_pair_step)
#elif defined(__OPENCL_VERSION__) && defined(HAS_F16)
CHAIN_KERNEL(chains_f16, half2, FLOAT_STEP)
#endif

KERNEL count_launch(GLOBAL u32* counter) { *counter += 1; }
