#include "machine/benchmarks/sizes.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/format.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

/// It depends on the device alone, so that runs on one machine measure the same work.
std::uint64_t wanted_array_bytes(const Spec& spec) {
  // Three of these keep the host under 4 GiB.
  if (spec.integrated) {
    return std::clamp(4 * spec.last_cache_bytes.value_or(64 * MiB), 64 * MiB, GiB);
  }
  // Small GPUs are slow GPUs: an eighth of any GPU's memory is read in some milliseconds.
  return std::min(2 * GiB, std::bit_floor(spec.memory_bytes / 7));
}

}  // namespace

HostBuffer allocate_pageable(std::size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) throw Error(Error::Kind::out_of_memory, "the host is out of memory");
  return {{memory, std::free}, bytes};
}

std::vector<Buffer> allocate_arrays(Device& device, std::size_t count) {
  const Spec& spec = device.spec();
  const std::uint64_t wanted =
      std::min(wanted_array_bytes(spec), spec.largest_buffer_bytes.value_or(UINT64_MAX));
  const std::uint64_t least =
      std::min(wanted, std::max(16 * MiB, 2 * spec.last_cache_bytes.value_or(0)));
  const std::uint64_t free = device.free_bytes();
  // Room for three arrays and a margin, whatever the count, so that every group agrees on the size.
  const std::uint64_t room = round_down(free / 10 * 3, 16 * MiB);
  if (room < least) {
    throw Error(Error::Kind::out_of_memory,
                formatted("only {} of {} is free, and {} is needed", format_bytes(free),
                          format_bytes(spec.memory_bytes),
                          format_bytes(ceil_div(least, 16 * MiB) * 16 * MiB / 3 * 10)));
  }
  return halve_until_it_fits(std::min(wanted, room), least, [&](std::uint64_t bytes) {
    std::vector<Buffer> arrays(count);
    for (Buffer& array : arrays) array = device.allocate(round_down(bytes, MiB));
    return arrays;
  });
}

}  // namespace gpudyno
