// The kernels of kernels.cl for the CPU.
#include <array>
#include <numeric>

#include "core/seeded.h"
#include "machine/benchmarks/memory/kernels.hpp"
#include "machine/benchmarks/memory/shape.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/benchmarks/memory/kernels_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

enum class StreamOperation : std::uint8_t { copy, scale, add, triad };

/// Streaming stores: an ordinary store would first read the line that it replaces.
template <StreamOperation kind>
HWY_INLINE void stream(Block block, float* out, const float* a, const float* b, float scalar,
                       u64 count) {
  const hn::ScalableTag<float> floats;
  const auto factor = hn::Set(floats, scalar);
  const Range range = block.share(count, 1024);
#pragma GCC unroll 4
  for (u64 i = range.begin; i < range.end; i += hn::Lanes(floats)) {
    auto x = hn::Load(floats, a + i);
    if (kind == StreamOperation::scale) x = hn::Mul(factor, x);
    if (kind == StreamOperation::add) x = hn::Add(x, hn::Load(floats, b + i));
    if (kind == StreamOperation::triad) x = hn::MulAdd(factor, x, hn::Load(floats, b + i));
    hn::Stream(x, floats, out + i);
  }
  hwy::FlushStream();
}

void stream_copy(Block block, float* out, const float* a, const float* b, float scalar, u64 count) {
  stream<StreamOperation::copy>(block, out, a, b, scalar, count);
}

void stream_scale(Block block, float* out, const float* a, const float* b, float scalar,
                  u64 count) {
  stream<StreamOperation::scale>(block, out, a, b, scalar, count);
}

void stream_add(Block block, float* out, const float* a, const float* b, float scalar, u64 count) {
  stream<StreamOperation::add>(block, out, a, b, scalar, count);
}

void stream_triad(Block block, float* out, const float* a, const float* b, float scalar,
                  u64 count) {
  stream<StreamOperation::triad>(block, out, a, b, scalar, count);
}

void read_tiles(Block block, const u32* data, u32 tiles, u32 window, u32 steps, u32* sums,
                u32 windows) {
  const hn::ScalableTag<u32> words;
  const std::size_t lanes = hn::Lanes(words);
  auto first = hn::Zero(words);
  auto second = first;
  auto third = first;
  auto fourth = first;
  data += WINDOW_START(block.index % windows, windows, tiles, window) * TILE_WORDS;
  u64 tile = 0;
  for (u32 step = 0; step < steps; ++step) {
    const u32* const end = data + (tile + 1) * TILE_WORDS;
#pragma GCC unroll 2
    for (const u32* at = end - TILE_WORDS; at < end; at += 4 * lanes) {
      first = hn::Add(first, hn::Load(words, at));
      second = hn::Add(second, hn::Load(words, at + lanes));
      third = hn::Add(third, hn::Load(words, at + 2 * lanes));
      fourth = hn::Add(fourth, hn::Load(words, at + 3 * lanes));
    }
    tile = tile + 1 == window ? 0 : tile + 1;
  }
  // With AVX-512, SumOfLanes adds as signed integers, which must not overflow.
  std::array<u32, hn::MaxLanes(words)> parts{};
  hn::StoreU(hn::Add(hn::Add(first, second), hn::Add(third, fourth)), words, parts.data());
  sums[block.index] = std::reduce(parts.begin(), parts.end());
}

void seeded_tile_sums(Block block, u32* sums, u32 tiles, u32 seed) {
  const Range range = block.share(tiles);
  for (u64 tile = range.begin; tile < range.end; ++tile) {
    u32 sum = 0;
#pragma omp simd reduction(+ : sum)
    for (u32 i = 0; i < TILE_WORDS; ++i) {
      const u32 counter = seeded_counter(seed, tile * TILE_WORDS) + i * GPUDYNO_SEEDED_STEP;
      sum += bits_of_float(static_cast<float>(seeded_from_counter(counter)) * 0x1p-23F);
    }
    sums[tile] = sum;
  }
}

}  // namespace
}  // namespace gpudyno::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno {
namespace {

void link_chain(Block block, u32* chain, u32 links) {
  const Range range = block.share(links);
  for (u64 link = range.begin; link < range.end; ++link) {
    chain[link * LINK_WORDS] = NEXT_LINK(static_cast<u32>(link), links) * LINK_WORDS;
  }
}

void follow_chain(Block /*block*/, const u32* chain, u32 steps, u32* position) {
  u32 word = *position;
  for (u32 step = 0; step < steps; ++step) word = chain[word];
  *position = word;
}

}  // namespace

HWY_EXPORT(stream_copy);
HWY_EXPORT(stream_scale);
HWY_EXPORT(stream_add);
HWY_EXPORT(stream_triad);
HWY_EXPORT(read_tiles);
HWY_EXPORT(seeded_tile_sums);

std::vector<CpuKernel> memory_cpu_kernels() {
  return {{"stream_copy", HWY_DYNAMIC_DISPATCH(stream_copy)},
          {"stream_scale", HWY_DYNAMIC_DISPATCH(stream_scale)},
          {"stream_add", HWY_DYNAMIC_DISPATCH(stream_add)},
          {"stream_triad", HWY_DYNAMIC_DISPATCH(stream_triad)},
          {"read_tiles", HWY_DYNAMIC_DISPATCH(read_tiles)},
          {"seeded_tile_sums", HWY_DYNAMIC_DISPATCH(seeded_tile_sums)},
          {"link_chain", link_chain},
          {"follow_chain", follow_chain}};
}

}  // namespace gpudyno
#endif
