#pragma once

#include <set>

#include "machine/benchmarks/probes/access/places.h"

namespace gpudyno {

/// The bytes that a warp's request brings from the shared cache, which on NVIDIA's GPUs hands out
/// sectors of 32 bytes. The second warp stands for all.
inline u64 bytes_moved_a_warp(const Walk& walk, u64 word_bytes) {
  constexpr u64 sector_bytes = 32;
  std::set<u64> sectors;
  for (u32 thread = 32; thread < 64; ++thread) {
    sectors.insert(place_of(walk, first_read(walk, thread)) * word_bytes / sector_bytes);
  }
  return sectors.size() * sector_bytes;
}

}  // namespace gpudyno
