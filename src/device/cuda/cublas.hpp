// cuBLAS, loaded at run time, without its headers or CUDA's.
#pragma once

#include <cstdint>
#include <functional>

#include "device/device.hpp"

namespace gpudyno {

/// c = a × b, where c is m × n and all are stored by columns.
struct CublasGemm {
  /// Of a and b. c and the sums are f32, or f64 for f64. `f32` never uses tensor cores.
  enum class Type : std::uint8_t { f64, f32, tf32, f16, bf16 };

  Type type = Type::f32;
  Span c;
  Span a;
  Span b;
  int m = 0;
  int n = 0;
  int k = 0;
  bool a_by_rows = false;
  /// For blocks of larger matrices: the m and k of those. 0 if there are no gaps.
  int whole_m = 0;
  int whole_k = 0;
  bool adding = false;  ///< c += a × b
};

/// Only queues the GEMM. Throws an unsupported Error for a type that the GPU lacks.
using Cublas = std::function<void(const CublasGemm&)>;

/// For a CUDA device and its queue, which must outlive it. Throws an unavailable Error that names
/// the package if cuBLAS is missing or does not start.
Cublas open_cublas(const Device& device, const Queue& queue);

/// Queues c[j * n + i] = row i of a times row j of b.
using SquareGemm = std::function<void(Span c, Span a, Span b)>;

/// On tensor cores through cuBLASLt. `type` is that of a and b: bf16, f16, tf32, fp8 (e4m3) or
/// int8. c is f32, or i32 for int8. Throws as open_cublas does; the GEMM throws an unsupported
/// Error for a type that the GPU lacks.
SquareGemm open_cublas_lt(Device& device, const Queue& queue, const std::string& type, int n);

}  // namespace gpudyno
