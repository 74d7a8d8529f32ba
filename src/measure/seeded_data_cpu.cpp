// The kernels of seeded_data.cl for the CPU.
#include <algorithm>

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
  for (; i + lanes <= end; i += lanes) {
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

void compare_exact(Block block, const float* values, u64 count, u32 rows, u32 seed_a, i32 weight_a,
                   u32 seed_b, i32 weight_b, ExactTally* tallies) {
  const Formula formula{seed_a, weight_a, seed_b, weight_b};
  ExactTally tally = {};
  const u64 end = std::min(count, (block.index + 1) * rows);
  for (u64 i = block.index * rows; i < end; ++i) {
    tally = exact_tally_add(tally, i, exact_ulps_off(values[i], formula, i));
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
