#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"
#include "measure/check.hpp"
#include "measure/exact.h"

namespace gpudyno {

/// The seeded array itself.
Formula seeded(u32 seed);
/// Weights lie in [-1, 1] and are multiples of 2^-23.
Formula weighted_sum(float weight_a, u32 seed_a, float weight_b, u32 seed_b);
/// re² + im² of the seeded array, read as complex numbers.
Formula power_of(u32 seed);

/// Makes and checks arrays of floats where they are, on one device.
class SeededData {
 public:
  SeededData(Device& device, Queue& queue);

  void fill(Span floats, u32 seed);
  /// Every float or double becomes a NaN.
  void poison(Span memory);
  /// Compares every element with the exact answer.
  Check check(Span floats, const Formula& formula, double allowed_ulp);

 private:
  Device* device_;
  Queue* queue_;
  std::shared_ptr<Kernel> fill_;
  std::shared_ptr<Kernel> compare_;
  Buffer tallies_;
};

std::vector<CpuKernel> seeded_data_cpu_kernels();

}  // namespace gpudyno
