// Cutting a long GEMM into launches that a display's watchdog lets live.
#pragma once

#include <functional>

#include "device/device.hpp"
#include "machine/benchmarks/gemm/matrices.hpp"

namespace gpudyno::gemm {

/// Calls `visit` for pieces no larger than `largest` that make up the GEMM, each block's terms
/// in order.
void for_each_piece(const Shape& whole, const Shape& largest,
                    const std::function<void(const Piece&)>& visit);

struct Pace {
  Shape piece;
  double whole_seconds = 0;  ///< A rough guess, only for deciding whether to try.
};

/// Doubles a piece until it is the whole, or `seconds_for` it passes 20 ms. Pieces of up to
/// `safe_flops` are taken on trust.
Pace find_pace(const Shape& whole, double safe_flops,
               const std::function<double(const Shape&)>& seconds_for);

/// The same by timing launches, which spoils c.
Pace find_pace(const Spec& spec, Queue& queue, const Multiply& multiply, const Matrices& matrices);

}  // namespace gpudyno::gemm
