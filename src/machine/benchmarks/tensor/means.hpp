// The ways of doing a checked GEMM, for the group `tensor` and for the burn.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "device/cuda/cublas.hpp"

namespace gpudyno {

inline constexpr std::array tensor_types{"bf16", "f16", "tf32", "fp8", "int8"};

struct GemmMeans {
  std::string variant;
  std::string type;
  std::uint32_t n = 0;
  SquareGemm multiply;
};

/// Holds the kernels of our own GEMMs, and that of their check.
std::unique_ptr<Module> load_tensor_kernels(Device& device);

/// Fills a CUDA GPU, and keeps a launch far below 200 ms on the slowest of its class.
std::uint32_t tensor_gemm_size(const Spec& gpu);

/// Throws as open_cublas_lt does.
GemmMeans library_gemm(Device& device, Queue& queue, const std::string& type, std::uint32_t n);
/// Our own kernel on tensor cores, in f16. Empty if the device has none.
std::optional<GemmMeans> own_tensor_gemm(Device& device, Queue& queue, Module& module);
/// The one that draws the most power on any device.
GemmMeans hottest_gemm(Device& device, Queue& queue, Module& module);

}  // namespace gpudyno
