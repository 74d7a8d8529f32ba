#pragma once

#include "benchmarks/gemm/matrices.hpp"
#include "device/device.hpp"

namespace gpudyno::gemm {

/// Our fastest product in f32 and f64, for a CUDA device and its queue, which must outlive it.
Multiply tuned_multiply(const Device& device, const Queue& queue);

}  // namespace gpudyno::gemm
