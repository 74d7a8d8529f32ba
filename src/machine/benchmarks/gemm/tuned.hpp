#pragma once

#include "device/device.hpp"
#include "machine/benchmarks/gemm/matrices.hpp"

namespace gpudyno::gemm {

/// Our fastest GEMM in f32 and f64, for a CUDA device and its queue, which must outlive it.
Multiply tuned_multiply(const Device& device, const Queue& queue);

}  // namespace gpudyno::gemm
