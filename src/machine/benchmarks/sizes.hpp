// Fitting a benchmark's memory to the device.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "gpudyno/error.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Calls make(bytes), and halves `bytes` down to `least` for as long as memory runs out.
template <typename Make>
auto halve_until_it_fits(std::uint64_t bytes, std::uint64_t least, Make make) {
  for (;; bytes /= 2) {
    try {
      return make(bytes);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::out_of_memory || bytes / 2 < least) throw;
    }
  }
}

/// `count` equal arrays, at most three, each several times the last cache and a whole number of
/// MiB. Throws an out_of_memory Error if they would be so small that the cache is measured instead.
std::vector<Buffer> allocate_arrays(Device& device, std::size_t count);

/// What a program gets from malloc, and not the CPU device's huge pages.
HostBuffer allocate_pageable(std::size_t bytes);

inline Params bytes_param(std::uint64_t bytes) {
  return {{"bytes", static_cast<std::int64_t>(bytes)}};
}

}  // namespace gpudyno
