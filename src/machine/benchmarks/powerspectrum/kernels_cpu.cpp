// The kernels of kernels.cl for the CPU.
#include "machine/benchmarks/powerspectrum/powerspectrum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/benchmarks/powerspectrum/kernels_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

enum class Way : std::uint8_t { plain, fma, wide };

template <Way way>
HWY_INLINE void power_by_vectors(Block block, float* power, const float* parts, u64 count) {
  const hn::ScalableTag<float> floats;
  const Range range = block.share(count, 1024);
  auto re = hn::Zero(floats);
  auto im = re;
#pragma GCC unroll 4
  for (u64 i = range.begin; i < range.end; i += hn::Lanes(floats)) {
    hn::LoadInterleaved2(floats, parts + 2 * i, re, im);
    const auto value = way == Way::plain ? hn::Add(hn::Mul(re, re), hn::Mul(im, im))
                                         : hn::MulAdd(re, re, hn::Mul(im, im));
    // The CPU's counterpart of a wide store writes whole lines without reading them first.
    if (way == Way::wide) {
      hn::Stream(value, floats, power + i);
    } else {
      hn::Store(value, floats, power + i);
    }
  }
  hwy::FlushStream();
}

void power_plain(Block block, float* power, const float* parts, u64 count) {
  power_by_vectors<Way::plain>(block, power, parts, count);
}

void power_fma(Block block, float* power, const float* parts, u64 count) {
  power_by_vectors<Way::fma>(block, power, parts, count);
}

void power_wide(Block block, float* power, const float* parts, u64 count) {
  power_by_vectors<Way::wide>(block, power, parts, count);
}

/// One part at a time: `volatile` keeps the compiler from joining the loads.
void power_split(Block block, float* power, const volatile float* parts, u64 count) {
  const Range range = block.share(count, 1024);
  for (u64 i = range.begin; i < range.end; ++i) {
    const float re = parts[2 * i];
    const float im = parts[2 * i + 1];
    power[i] = re * re + im * im;
  }
}

}  // namespace
}  // namespace gpudyno::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno {

HWY_EXPORT(power_plain);
HWY_EXPORT(power_fma);
HWY_EXPORT(power_split);
HWY_EXPORT(power_wide);

std::vector<CpuKernel> powerspectrum_cpu_kernels() {
  return {{"power_plain", HWY_DYNAMIC_DISPATCH(power_plain)},
          {"power_fma", HWY_DYNAMIC_DISPATCH(power_fma)},
          {"power_split", HWY_DYNAMIC_DISPATCH(power_split)},
          {"power_wide", HWY_DYNAMIC_DISPATCH(power_wide)}};
}

}  // namespace gpudyno
#endif
