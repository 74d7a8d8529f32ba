#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/cuda/cublas.hpp"
#include "device/device.hpp"
#include "machine/benchmarks/gemm/cpu_blas.hpp"
#include "machine/benchmarks/gemm/matrices.hpp"

namespace gpudyno::gemm {

/// One way of multiplying, good for as long as its Variants lives.
struct Variant {
  std::string variant;
  Multiply multiply;
  std::string library;  ///< Empty for our own code.
};

/// Whether it is a CUDA GPU whose tensor cores know f64, tf32 and bf16.
bool has_wide_tensor_cores(const Spec& spec);

/// The ways that one device has of multiplying matrices. Each is loaded when first asked for.
class Variants {
 public:
  Variants(Device& device, Queue& queue) : device_(&device), queue_(&queue) {}

  /// From the plainest up. Only cuBLAS has the types below f32.
  [[nodiscard]] std::vector<std::string> variants(Type type) const;
  /// Throws an unavailable or unsupported Error that says what is missing.
  Variant way(const std::string& variant, Type type);
  /// The highest that can be had. `serial` never stands in for the CPU's BLAS.
  Variant top(Type type);

 private:
  Multiply portable(const std::string& kernel_name);
  Multiply through_cublas();

  Device* device_;
  Queue* queue_;
  std::unique_ptr<Module> module_;
  std::unique_ptr<CpuBlas> blas_;
  Cublas cublas_;
};

}  // namespace gpudyno::gemm
