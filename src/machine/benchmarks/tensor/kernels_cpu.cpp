// The kernels of kernels.cl for the CPU.
#include "machine/benchmarks/tensor/kernels.hpp"
#include "machine/benchmarks/tensor/shape.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/benchmarks/tensor/kernels_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Four rows of a times two of b.
HWY_INLINE void multiply_corner(float* c, const float* a, const float* b, std::size_t n) {
  const hn::ScalableTag<float> tag;
  const auto run = [&](auto... sums) HWY_ATTR {
    for (std::size_t k = 0; k < n; k += hn::Lanes(tag)) {
      std::size_t at = 0;
      ((sums = hn::MulAdd(hn::LoadU(tag, a + at % 4 * n + k), hn::LoadU(tag, b + at / 4 * n + k),
                          sums),
        ++at),
       ...);
    }
    std::size_t at = 0;
    ((c[at / 4 * n + at % 4] = hn::GetLane(hn::SumOfLanes(tag, sums)), ++at), ...);
  };
  const auto zero = hn::Zero(tag);
  run(zero, zero, zero, zero, zero, zero, zero, zero);
}

void multiply_plain(Block block, float* c, const float* a, const float* b, u32 n) {
  const std::size_t first_i = block.index % (n / PLAIN_TILE) * PLAIN_TILE;
  const std::size_t first_j = block.index / (n / PLAIN_TILE) * PLAIN_TILE;
  for (std::size_t i = first_i; i < first_i + PLAIN_TILE; i += 4) {
    for (std::size_t j = first_j; j < first_j + PLAIN_TILE; j += 2) {
      multiply_corner(c + j * n + i, a + i * n, b + j * n, n);
    }
  }
}

}  // namespace
}  // namespace gpudyno::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno {
namespace {

void check_gemm(Block block, float* c, u32 n, u32 integers, const u32* expected, u32* verified) {
  float* column = c + block.index * n;
  u32 sum = 0;
  for (u32 i = 0; i < n; ++i) {
    sum += checksum_term(column[i], integers, i);
    column[i] = float_of_bits(TENSOR_POISON);
  }
  if (sum == expected[block.index]) verified[block.index] += 1;
}

}  // namespace

HWY_EXPORT(multiply_plain);

std::vector<CpuKernel> tensor_cpu_kernels() {
  return {{"multiply_plain", HWY_DYNAMIC_DISPATCH(multiply_plain)}, {"check_gemm", check_gemm}};
}

}  // namespace gpudyno
#endif
