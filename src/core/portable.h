// Names that mean the same in C++, CUDA and OpenCL C, for code that all three compile.
// OpenCL gets its sources joined, not included, hence include guards and no `#pragma once`.
#ifndef GPUDYNO_CORE_PORTABLE_H
#define GPUDYNO_CORE_PORTABLE_H

#ifdef __OPENCL_VERSION__

#define GPUDYNO_BEGIN_NAMESPACE
#define GPUDYNO_END_NAMESPACE
#define GPUDYNO_INLINE static inline
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
#define bits_of_float as_uint
#define float_of_bits as_float

#else

#include <cstdint>
#include <cstring>

#define GPUDYNO_BEGIN_NAMESPACE namespace gpudyno {
#define GPUDYNO_END_NAMESPACE }
#ifdef __CUDACC__
#define GPUDYNO_INLINE __host__ __device__ inline
#else
#define GPUDYNO_INLINE inline
#endif

namespace gpudyno {

using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

GPUDYNO_INLINE u32 bits_of_float(float value) {
  u32 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

GPUDYNO_INLINE float float_of_bits(u32 bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace gpudyno

#endif
#endif
