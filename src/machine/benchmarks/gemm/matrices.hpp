// What every way of multiplying is given.
#pragma once

#include <array>
#include <functional>

#include "device/cuda/cublas.hpp"
#include "machine/benchmarks/gemm/size.hpp"

namespace gpudyno::gemm {

using Type = CublasGemm::Type;

struct TypeFacts {
  const char* name;
  std::size_t input_bytes;
  std::size_t output_bytes;
  int input_digits;  ///< The binary digits of an input that enter a GEMM.
};

constexpr TypeFacts facts(Type type) {
  constexpr std::array<TypeFacts, 5> all{{{"f64", 8, 8, 53},
                                          {"f32", 4, 4, 24},
                                          {"tf32", 4, 4, 11},
                                          {"f16", 2, 4, 11},
                                          {"bf16", 2, 4, 8}}};
  return all.at(static_cast<std::size_t>(type));
}

/// c = a × b, each stored by rows without gaps.
struct Matrices {
  Type type = Type::f32;
  Shape shape;
  Span c;
  Span a;
  Span b;
};

/// The part of a GEMM that one launch does: `size.k` terms, from `step` on, of a block of c.
/// It overwrites the block if `step` is 0, and adds to it otherwise.
struct Piece {
  Shape size;
  std::uint64_t row = 0;
  std::uint64_t column = 0;
  std::uint64_t step = 0;
};

/// The same matrices, each starting at the piece's first element. Rows stay as far apart.
Matrices starting_at(const Matrices& whole, const Piece& piece);

/// Queues one launch.
using Multiply = std::function<void(const Matrices&, const Piece&)>;

}  // namespace gpudyno::gemm
