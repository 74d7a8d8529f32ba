// The store phase: powers in registers become a scaled spectrum.
#pragma once

#include "spectrum/fft/cuda/kernels.hpp"

namespace gpudyno::spectrum::cuda {

__device__ __forceinline__ float to_decibels(float power) { return 3.01029996F * __log2f(power); }

template <int P>
__device__ __forceinline__ void take_power(float (&power)[P], const float2 (&v)[P]) {
#pragma unroll
  for (int i = 0; i < P; ++i) power[i] = fmaf(v[i].x, v[i].x, v[i].y * v[i].y);
}

template <int P, int Step, bool Decibels, typename Put>
__device__ __forceinline__ void put_scaled(const float (&power)[P], const Sink& sink, float* row,
                                           unsigned position, Put put) {
  const auto scaled = [](float value) { return Decibels ? to_decibels(value) : value; };
  constexpr int half = P / 2 * Step;
  const float edge_gain = position == 0 ? sink.gain : sink.interior_gain;
  float* lower = row + position + (sink.shift ? half : 0);
  float* upper = row + position + (sink.shift ? 0 : half);
#pragma unroll
  for (int i = 0; i < P / 2; ++i) {
    put(lower + i * Step, scaled(power[i] * (i == 0 ? edge_gain : sink.interior_gain)));
  }
  if (sink.real) {
    if (position == 0) put(upper, scaled(power[P / 2] * sink.gain));
    return;
  }
#pragma unroll
  for (int i = 0; i < P / 2; ++i) put(upper + i * Step, scaled(power[P / 2 + i] * sink.gain));
}

/// Calls put(address, value) for bins position + i * Step of the spectrum at `row`.
template <int P, int Step, typename Put>
__device__ __forceinline__ void put_spectrum(const float (&power)[P], const Sink& sink, float* row,
                                             unsigned position, Put put) {
  if (sink.decibels) {
    put_scaled<P, Step, true>(power, sink, row, position, put);
  } else {
    put_scaled<P, Step, false>(power, sink, row, position, put);
  }
}

}  // namespace gpudyno::spectrum::cuda
