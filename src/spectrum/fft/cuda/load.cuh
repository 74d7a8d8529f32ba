// The load phase: samples of any format become windowed, de-chirped complex floats in registers.
#pragma once

#include "spectrum/fft/cuda/fft.cuh"
#include "spectrum/fft/cuda/kernels.hpp"
#include "spectrum/fft/cuda/ptx.cuh"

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

template <int P>
__device__ __forceinline__ void dechirp(float2 (&v)[P], NearbyTurns near) {
#pragma unroll
  for (int i = 0; i < P; ++i) {
    const int away = i - P / 2;
    const unsigned turns = near.at + away * (near.slope + away * near.curve);
    // The phase becomes the mantissa of a float from 1 to 2. Taking 1.5 off suits the hardware's
    // sine, and turns every sample by the same half turn.
    const float angle = (__uint_as_float(__funnelshift_r(turns, 0x7F, 9)) - 1.5F) * 6.28318531F;
    v[i] = times(v[i], {__cosf(angle), __sinf(angle)});
  }
}

/// Loads samples position + i * Step of one transform. Every branch is uniform in a team.
template <Caching How, int P, int Step>
__device__ __forceinline__ void load_samples(float2 (&v)[P], const SampleSource& source,
                                             unsigned transform, unsigned position) {
  unsigned rate = 0;
  unsigned turned = 0;
  if (source.drift.rates != 0) {
    transform += source.skipped;
    const unsigned item = source.integrate == 1 ? transform : transform / source.integrate;
    const unsigned row = item / source.drift.rates;
    rate = item - row * source.drift.rates;
    turned = transform - item * source.integrate;
    transform = source.drift.place_of(row) * source.integrate + turned;
    if (!source.drift.restarts) turned = transform;
  }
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
  if (source.drift.rates != 0) {
    const Chirp chirp = chirp_at(source.drift, rate, std::uint64_t{turned} * source.hop);
    if ((chirp.quadratic | chirp.linear) != 0)
      dechirp(v, turns_near(chirp, position + P / 2 * Step, Step));
  }
  if (source.window != nullptr) {
    const float* weights = source.window + position;
#pragma unroll
    for (int i = 0; i < P; ++i) v[i] = {v[i].x * weights[i * Step], v[i].y * weights[i * Step]};
  }
}

}  // namespace gpudyno::spectrum::cuda
