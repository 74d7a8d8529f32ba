#include "machine/benchmarks/gemm/pieces.hpp"

#include <algorithm>

namespace gpudyno::gemm {
namespace {

/// One more doubling leaves a launch five times under the limit of 200 ms.
constexpr double long_enough_seconds = 0.02;

/// Grows the shortest side that can grow. Many blocks fill a device, and long sums spare passes
/// over c, so the depth leads by a fixed factor.
Shape doubled(Shape piece, const Shape& whole) {
  constexpr std::uint64_t depth_lead = 8;
  const std::uint64_t rows = piece.m < whole.m ? piece.m : UINT64_MAX;
  const std::uint64_t columns = piece.n < whole.n ? piece.n : UINT64_MAX;
  if (piece.k < whole.k && piece.k / depth_lead <= std::min(rows, columns)) {
    piece.k = std::min(whole.k, 2 * piece.k);
  } else if (columns <= rows) {
    piece.n = std::min(whole.n, 2 * piece.n);
  } else {
    piece.m = std::min(whole.m, 2 * piece.m);
  }
  return piece;
}

}  // namespace

Matrices starting_at(const Matrices& whole, const Piece& piece) {
  const auto from = [](Span matrix, std::size_t start) {
    return matrix.part(start, matrix.bytes - start);
  };
  const auto [m, n, k] = whole.shape;
  const TypeFacts type = facts(whole.type);
  return {whole.type, whole.shape,
          from(whole.c, (piece.row * n + piece.column) * type.output_bytes),
          from(whole.a, (piece.row * k + piece.step) * type.input_bytes),
          from(whole.b, (piece.step * n + piece.column) * type.input_bytes)};
}

void for_each_piece(const Shape& whole, const Shape& largest,
                    const std::function<void(const Piece&)>& visit) {
  for (std::uint64_t row = 0; row < whole.m; row += largest.m) {
    for (std::uint64_t column = 0; column < whole.n; column += largest.n) {
      for (std::uint64_t step = 0; step < whole.k; step += largest.k) {
        const Shape size{std::min(largest.m, whole.m - row), std::min(largest.n, whole.n - column),
                         std::min(largest.k, whole.k - step)};
        visit({size, row, column, step});
      }
    }
  }
}

Pace find_pace(const Shape& whole, double safe_flops,
               const std::function<double(const Shape&)>& seconds_for) {
  constexpr std::uint64_t first_side = 128;
  // One thread's sum runs at the speed of one thread, however fast the device.
  constexpr std::uint64_t safe_depth = 4096;
  Shape piece{std::min(whole.m, first_side), std::min(whole.n, first_side),
              std::min(whole.k, first_side)};
  while (piece != whole) {
    const Shape next = doubled(piece, whole);
    if (next.flops() > safe_flops || next.k > safe_depth) break;
    piece = next;
  }
  for (;; piece = doubled(piece, whole)) {
    double seconds = seconds_for(piece);
    // Loading a kernel, or a moment's delay, must not leave the pieces small.
    for (int again = 0; again < 2 && seconds >= long_enough_seconds; ++again) {
      seconds = std::min(seconds, seconds_for(piece));
    }
    if (seconds >= long_enough_seconds || piece == whole) {
      return {piece, seconds * whole.flops() / piece.flops()};
    }
  }
}

Pace find_pace(const Spec& spec, Queue& queue, const Multiply& multiply, const Matrices& matrices) {
  const ByType& rated = spec.rated.operations;
  const std::optional<double> peak = matrices.type == Type::f64 ? rated.f64 : rated.f32;
  // Short enough even at a thousandth of the peak.
  const double safe_flops = spec.gpu ? peak.value_or(0) * 1e-4 : 0;
  return find_pace(matrices.shape, safe_flops, [&](const Shape& size) {
    return queue.time([&] { multiply(matrices, {size}); }, Gate::open).value();
  });
}

}  // namespace gpudyno::gemm
