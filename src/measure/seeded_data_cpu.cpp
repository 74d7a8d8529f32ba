// The kernels of seeded_data.cl for the CPU.
#include <algorithm>
#include <array>
#include <cmath>

#include "measure/seeded_data.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "measure/seeded_data_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void fill_seeded(Block block, float* out, u64 count, u32 seed) {
  const hn::ScalableTag<float> floats;
  const hn::RebindToUnsigned<decltype(floats)> words;
  const hn::RebindToSigned<decltype(floats)> integers;
  const std::size_t lanes = hn::Lanes(floats);
  const auto steps = hn::Mul(hn::Iota(words, 0), hn::Set(words, GPUDYNO_SEEDED_STEP));

  auto [i, end] = block.share(count, 1024);
  // Streaming stores need alignment, which memory from malloc may lack.
  const bool aligned = reinterpret_cast<std::uintptr_t>(out) % (lanes * sizeof(float)) == 0;
  for (; i + lanes <= end; i += lanes) {  // NOLINT(bugprone-infinite-loop): i moves on
    auto x = hn::Add(steps, hn::Set(words, seeded_counter(seed, i)));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(words, GPUDYNO_SEEDED_MIX_1));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(words, GPUDYNO_SEEDED_MIX_2));
    const auto whole = hn::ConvertTo(floats, hn::ShiftRight<8>(hn::BitCast(integers, x)));
    const auto value = hn::Mul(whole, hn::Set(floats, 0x1p-23F));
    if (aligned) {
      hn::Stream(value, floats, out + i);
    } else {
      hn::StoreU(value, floats, out + i);
    }
  }
  for (; i < end; ++i) out[i] = seeded_float(seed, i);
  hwy::FlushStream();
}

/// exact_ulps_off() for a run of elements. Doubles hold these answers exactly too, and unlike
/// 64-bit integers they vectorise.
template <bool power>
HWY_INLINE void find_errors(const float* values, u32 count, Formula formula, u64 start,
                            float* ulps) {
  const u32 step = (power ? 2 : 1) * GPUDYNO_SEEDED_STEP;
  const u32 counter_a = seeded_counter(formula.seed_a, power ? 2 * start : start);
  const u32 counter_b =
      power ? counter_a + GPUDYNO_SEEDED_STEP : seeded_counter(formula.seed_b, start);
#pragma omp simd
  for (u32 i = 0; i < count; ++i) {
    const double a = seeded_from_counter(counter_a + i * step);
    const double b = seeded_from_counter(counter_b + i * step);
    const double first = a * (power ? a : formula.weight_a);
    const double second = b * (power ? b : formula.weight_b);
    const auto distance = static_cast<float>(std::abs(values[i] * 0x1p46 - (first + second)));
    const auto scale = static_cast<float>(std::abs(first) + std::abs(second) + 0.5);
    // As bits, a NaN is larger than infinity.
    const u32 bits = bits_of_float(distance * per_ulp_of(scale)) & 0x7fffffffU;
    ulps[i] = float_of_bits(std::min(bits, GPUDYNO_INFINITY_BITS));
  }
}

/// `rows` is a multiple of the run, so that no run crosses a multiple of 2^32.
void compare_exact(Block block, const float* values, u64 count, u32 rows, u32 seed_a, i32 weight_a,
                   u32 seed_b, i32 weight_b, ExactTally* tallies) {
  const Formula formula{seed_a, weight_a, seed_b, weight_b};
  ExactTally tally = {};
  std::array<float, 256> run = {};
  float* const ulps = run.data();
  const u64 end = std::min(count, (block.index + 1) * rows);
  for (u64 start = block.index * rows; start < end; start += run.size()) {
    const auto length = static_cast<u32>(std::min<u64>(run.size(), end - start));
    if (weight_a == 0 && weight_b == 0) {
      find_errors<true>(values + start, length, formula, start, ulps);
    } else {
      find_errors<false>(values + start, length, formula, start, ulps);
    }
    u32 largest = 0;
    float squares = 0;
#pragma omp simd reduction(max : largest) reduction(+ : squares)
    for (u32 i = 0; i < length; ++i) {
      const u32 bits = bits_of_float(ulps[i]);
      largest = bits > largest ? bits : largest;
      squares += ulps[i] * ulps[i];
    }
    tally.sum_of_squares += squares;
    if (float_of_bits(largest) <= tally.max_ulp) continue;
    tally.max_ulp = float_of_bits(largest);
    tally.worst_index = start + (std::find(ulps, ulps + length, tally.max_ulp) - ulps);
  }
  tallies[block.index] = tally;
}

}  // namespace
}  // namespace gpudyno::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno {

HWY_EXPORT(fill_seeded);
HWY_EXPORT(compare_exact);

std::vector<CpuKernel> seeded_data_cpu_kernels() {
  return {{"fill_seeded", HWY_DYNAMIC_DISPATCH(fill_seeded)},
          {"compare_exact", HWY_DYNAMIC_DISPATCH(compare_exact)}};
}

}  // namespace gpudyno
#endif
