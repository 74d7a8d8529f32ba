// The tone that the benchmark plants in each row, for the CPU and for CUDA.
#pragma once

#include <cmath>

#include "core/seeded.h"

namespace gpudyno {

/// Not beside DC, where the local detector would leave it to the host.
GPUDYNO_INLINE u32 tone_bin(u64 row, u32 length) {
  return 3 + static_cast<u32>(seeded_integer(length, row)) % (length - 5);
}

/// Adds its row's tone to sample `index`. The tone stands 12 standard deviations above noise that
/// is uniform in [-1, 1), so that it is the strongest bin of every row.
GPUDYNO_INLINE void add_tone(float* samples, u64 index, u32 length) {
  const u32 turn = static_cast<u32>(index) * tone_bin(index / length, length) & (length - 1);
  const float angle = 6.2831853F * static_cast<float>(turn) / static_cast<float>(length);
  const float amplitude = 12 * sqrtf(2.0F / 3 / static_cast<float>(length));
  samples[2 * index] += amplitude * cosf(angle);
  samples[2 * index + 1] += amplitude * sinf(angle);
}

}  // namespace gpudyno
