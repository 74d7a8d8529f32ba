// The cases that write a whole array.
#pragma once

#include <string>

#include "measure/bench.hpp"

namespace gpudyno {

/// Equally large, and a whole number of 16 KiB. The inputs are filled from their seeds.
struct StreamArrays {
  static constexpr u32 seed_a = 1;
  static constexpr u32 seed_b = 2;

  Span a;
  Span b;
  Span out;
};

Case write_case(Bench& bench, Span out);

/// `name` is "copy", "scale", "add" or "triad"; `module` holds memory_program().
Case stream_case(Bench& bench, Module& module, const std::string& name, const StreamArrays& arrays);

/// cudaMemcpy, clEnqueueCopyBuffer, or memcpy on every thread.
Case driver_copy_case(Bench& bench, const StreamArrays& arrays);

}  // namespace gpudyno
