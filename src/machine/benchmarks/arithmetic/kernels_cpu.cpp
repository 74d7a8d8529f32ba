// The kernels of kernels.cl for the CPU.
#include <utility>

#include "machine/benchmarks/arithmetic/arithmetic.hpp"
#include "machine/benchmarks/arithmetic/shape.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/benchmarks/arithmetic/kernels_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Two units with a latency of five need ten; AVX2 has sixteen registers.
constexpr std::size_t vectors_in_flight = 12;

template <typename T>
using Tag = hn::CappedTag<T, CHAINS_A_CPU_BLOCK / vectors_in_flight>;

/// A pack, not an array, so that the vectors stay in registers.
template <typename T, typename... Vectors>
HWY_INLINE void advance(T* chains, T constant, u64 steps, Vectors... x) {
  const Tag<T> tag;
  const auto c = hn::Set(tag, constant);
#pragma GCC unroll 4
  for (u64 step = 0; step < steps; ++step) {
    if constexpr (std::is_integral_v<T>) {
      ((x = hn::Add(hn::Mul(x, c), c)), ...);
    } else {
      ((x = hn::MulAdd(x, x, c)), ...);
    }
  }
  ((hn::StoreU(x, tag, chains), chains += hn::Lanes(tag)), ...);
}

template <typename T, std::size_t... vector>
HWY_INLINE void chains(Block block, T* ends, const T* starts, u32 rounds,
                       std::index_sequence<vector...> /*vectors*/) {
  const Tag<T> tag;
  const u64 first = block.index * CHAINS_A_CPU_BLOCK;
  const u64 end = first + CHAINS_A_CPU_BLOCK;
  for (u64 i = first; i < end; ++i) ends[i] = starts[i % DISTINCT_CHAINS];
  for (u64 i = first; i < end; i += vectors_in_flight * hn::Lanes(tag)) {
    advance(ends + i, starts[DISTINCT_CHAINS], u64{rounds} * STEPS_A_ROUND,
            hn::LoadU(tag, ends + i + vector * hn::Lanes(tag))...);
  }
}

void chains_f32(Block block, float* ends, const float* starts, u32 rounds) {
  chains(block, ends, starts, rounds, std::make_index_sequence<vectors_in_flight>());
}

void chains_f64(Block block, double* ends, const double* starts, u32 rounds) {
  chains(block, ends, starts, rounds, std::make_index_sequence<vectors_in_flight>());
}

void chains_i32(Block block, u32* ends, const u32* starts, u32 rounds) {
  chains(block, ends, starts, rounds, std::make_index_sequence<vectors_in_flight>());
}

/// Without FMA instructions MulAdd is two operations, and rounds twice.
bool fuses() { return HWY_NATIVE_FMA != 0; }

}  // namespace
}  // namespace gpudyno::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno {
namespace {

void count_launch(Block block, u32* counter) {
  if (block.index == 0) *counter += 1;
}

}  // namespace

HWY_EXPORT(chains_f32);
HWY_EXPORT(chains_f64);
HWY_EXPORT(chains_i32);
HWY_EXPORT(fuses);

std::vector<CpuKernel> arithmetic_cpu_kernels() {
  std::vector<CpuKernel> kernels{{"count_launch", count_launch},
                                 {"chains_i32", HWY_DYNAMIC_DISPATCH(chains_i32)}};
  if (HWY_DYNAMIC_DISPATCH(fuses)()) {
    kernels.emplace_back("chains_f32", HWY_DYNAMIC_DISPATCH(chains_f32));
    kernels.emplace_back("chains_f64", HWY_DYNAMIC_DISPATCH(chains_f64));
  }
  return kernels;
}

}  // namespace gpudyno
#endif
