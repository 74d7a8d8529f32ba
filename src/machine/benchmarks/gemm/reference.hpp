// The seeded inputs of a GEMM, and its exact answer in integers.
#pragma once

#include <vector>

#include "machine/benchmarks/gemm/matrices.hpp"
#include "measure/check.hpp"

namespace gpudyno::gemm {

/// Writes a and b, which are in host memory. The 16-bit types get f32's values, rounded.
void fill_inputs(const Matrices& on_host, int threads);

/// Checks a GEMM of those inputs in n² steps. A grid of up to 64 × 64 elements gives the error,
/// in ULPs of a typical element; a weighted sum of each row covers all the others.
class Reference {
 public:
  Reference(Type type, const Shape& shape, int threads);

  /// `c` is in host memory.
  [[nodiscard]] Check check(Span c) const;

 private:
  struct Element {
    std::uint64_t index;
    long double exact;
  };

  template <typename Real>
  Check check_as(const Real* c) const;

  Type type_;
  Shape shape_;
  int threads_;
  std::vector<Element> grid_;
  std::vector<long double> row_sums_;
};

}  // namespace gpudyno::gemm
