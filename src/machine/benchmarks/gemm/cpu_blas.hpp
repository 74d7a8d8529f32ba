#pragma once

#include <string>
#include <vector>

#include "core/shared_library.hpp"
#include "machine/benchmarks/gemm/matrices.hpp"

namespace gpudyno::gemm {

/// The machine's CBLAS, loaded at run time.
class CpuBlas {
 public:
  /// Throws an unavailable Error that names the package. While it lives, the calling thread may
  /// run wherever one of `threads` OpenMP threads may: the library's own threads inherit that.
  explicit CpuBlas(int threads);

  /// "OpenBLAS 0.3.26 with SkylakeX kernels": their choice can halve its rate.
  [[nodiscard]] std::string description() const;
  /// False if the library offers no way that we know.
  bool use_threads(int threads) const;  // NOLINT(modernize-use-nodiscard)
  /// f32 or f64, in host memory. It has ended when this returns.
  void multiply(const Matrices& whole, const Piece& piece) const;

 private:
  template <typename Real>
  using Gemm = void(int, int, int, int, int, int, Real, const Real*, int, const Real*, int, Real,
                    Real*, int);

  Handle<std::vector<int>*> affinity_before_;
  SharedLibrary library_;
  Gemm<float>* sgemm_;
  Gemm<double>* dgemm_;
};

}  // namespace gpudyno::gemm
