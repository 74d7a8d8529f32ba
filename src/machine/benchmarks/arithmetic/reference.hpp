// The chains of kernels.cl, one step at a time on the host. A fused multiply-add is rounded once
// from the exact result, so every device must agree with this to the bit.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "machine/benchmarks/arithmetic/shape.h"
#include "measure/check.hpp"

namespace gpudyno {

/// Two IEEE halves, as their bits.
using HalfPair = std::array<std::uint16_t, 2>;

/// x ← x² + c, fused. Near c = -1.9 it is chaotic, so one wrong step changes the end.
template <typename Real>
Real chaotic_step(Real x, Real c) {
  return std::fma(x, x, c);
}

/// Each distinct chain's start, and then the constant. T is float, double, HalfPair or uint32_t.
template <typename T>
std::vector<T> chain_starts();

template <typename T>
Check check_chain_ends(const std::vector<T>& ends, std::uint64_t steps);

/// For finite values below 65504.
double half_to_double(std::uint16_t bits);
std::uint16_t double_to_half(double value);

}  // namespace gpudyno
