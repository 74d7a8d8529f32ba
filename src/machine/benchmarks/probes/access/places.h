// Where the threads of the access probe read. Places count words of 32, 64 or 128 bits.
#ifndef GPUDYNO_BENCHMARKS_PROBES_ACCESS_PLACES_H
#define GPUDYNO_BENCHMARKS_PROBES_ACCESS_PLACES_H

#ifndef __OPENCL_VERSION__
#include "core/portable.h"
#endif

// A thread's reads of shared memory in one round lie 32 words apart, from a start under the span.
#define SHARED_READS 24U
#define SHARED_SPAN 1024U
#define SHARED_WORDS (SHARED_SPAN + 32U * SHARED_READS)

GPUDYNO_BEGIN_NAMESPACE

/// The grid's reads are numbered in order; read i goes to place i × stride + offset.
struct Walk {
  u32 stride;
  u32 offset;
  u32 permuted;      ///< If 1, each 32 threads trade their places.
  u32 scatter_mask;  ///< Unless 0, the places are spread at random from 0 to this.
};

GPUDYNO_INLINE u32 first_read(struct Walk walk, u32 thread) {
  return walk.permuted != 0 ? (thread & ~31U) | ((13 * thread + 5) & 31U) : thread;
}

/// Every step can be undone, so no place comes twice.
GPUDYNO_INLINE u32 scattered(u32 read, u32 mask) {
  read = (read * 0x9e3779b1U) & mask;
  read = ((read ^ (read >> 9)) * 0x85ebca6bU) & mask;
  return read ^ (read >> 7);
}

GPUDYNO_INLINE u32 place_of(struct Walk walk, u32 read) {
  return walk.scatter_mask != 0 ? scattered(read, walk.scatter_mask)
                                : read * walk.stride + walk.offset;
}

GPUDYNO_INLINE u32 shared_start(u32 lane, u32 stride, u32 round) {
  return (lane * stride + 32 * round) % SHARED_SPAN;
}

GPUDYNO_END_NAMESPACE

#endif
