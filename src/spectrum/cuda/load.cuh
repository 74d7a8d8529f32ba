// The load phase: samples of any format become windowed complex floats in registers.
#pragma once

#include "spectrum/cuda/kernels.hpp"
#include "spectrum/cuda/ptx.cuh"

namespace gpudyno::spectrum::cuda {

/// The bytes of `bits` that `selector` picks, as a number, less `middle`. Planting them in the
/// mantissa of 2^23 is faster than the conversion instruction.
__device__ __forceinline__ float unsigned_less(unsigned bits, unsigned selector, float middle) {
  return __uint_as_float(__byte_perm(bits, 0x4B000000, selector)) - 8388608.0F - middle;
}

template <Caching How, typename Word, int P, int Step, typename Convert>
__device__ __forceinline__ void load_words(float2 (&v)[P], const std::byte* first,
                                           Convert convert) {
  const Word* from = reinterpret_cast<const Word*>(first);
#pragma unroll
  for (int i = 0; i < P; ++i) v[i] = convert(load_global<How>(from + i * Step));
}

/// Loads samples position + i * Step of one transform. Every branch is uniform.
template <Caching How, int P, int Step>
__device__ __forceinline__ void load_samples(float2 (&v)[P], const Source& source,
                                             unsigned transform, unsigned position) {
  const std::byte* first =
      source.samples + transform * source.hop_bytes + position * source.sample_bytes;
  const Format format = source.format;
  const bool is_signed = format == Format::cs8 || format == Format::rs8;
  const unsigned flip = is_signed ? 0x8080 : 0;
  const float middle = is_signed ? 128.0F : 127.5F;
  const unsigned swap = source.swap_iq ? 1 : 0;
  if (format == Format::cf32 && swap == 0) {
    load_words<How, float2, P, Step>(v, first, [](float2 word) { return word; });
  } else if (format == Format::cf32) {
    // A load of its own keeps the compiler from merging both orders into a select for each part.
    load_words<How, unsigned long long, P, Step>(v, first, [](unsigned long long word) {
      return float2{__uint_as_float(word >> 32), __uint_as_float(word)};
    });
  } else if (format == Format::cs16) {
    load_words<How, unsigned, P, Step>(v, first, [=](unsigned word) {
      return float2{unsigned_less(word ^ 0x80008000, 0x7610 + 0x22 * swap, 32768),
                    unsigned_less(word ^ 0x80008000, 0x7632 - 0x22 * swap, 32768)};
    });
  } else if (format == Format::cu8 || format == Format::cs8) {
    load_words<How, unsigned short, P, Step>(v, first, [=](unsigned word) {
      return float2{unsigned_less(word ^ flip, 0x7640 + swap, middle),
                    unsigned_less(word ^ flip, 0x7641 - swap, middle)};
    });
  } else if (format == Format::rf32) {
    load_words<How, float, P, Step>(v, first, [](float word) { return float2{word, 0}; });
  } else if (format == Format::rs16) {
    load_words<How, short, P, Step>(v, first, [](float word) { return float2{word, 0}; });
  } else {
    load_words<How, unsigned char, P, Step>(v, first, [=](unsigned word) {
      return float2{static_cast<float>(word ^ (flip >> 8)) - middle, 0};
    });
  }
  if (source.window != nullptr) {
    const float* weights = source.window + position;
#pragma unroll
    for (int i = 0; i < P; ++i) v[i] = {v[i].x * weights[i * Step], v[i].y * weights[i * Step]};
  }
}

}  // namespace gpudyno::spectrum::cuda
