#include "machine/benchmarks/tensor/means.hpp"

#include "embedded/tensor_image.hpp"
#include "embedded/tensor_source.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/tensor/kernels.hpp"
#include "machine/benchmarks/tensor/shape.h"

namespace gpudyno {
namespace {

SquareGemm launching(const Spec& spec, Queue& queue, const std::shared_ptr<Kernel>& kernel, u32 n,
                     u32 tile_elements) {
  const auto geometry = Geometry::linear(n * n / tile_elements, spec.is_cpu() ? 1 : TENSOR_THREADS);
  return [=, &queue](Span c, Span a, Span b) { queue.launch(*kernel, geometry, {c, a, b, n}); };
}

std::optional<GemmMeans> cublas_gemm(Device& device, Queue& queue) try {
  const bool bf16 = !device.spec().architecture.starts_with("sm_7");
  const auto type = bf16 ? CublasGemm::Type::bf16 : CublasGemm::Type::f16;
  const u32 n = tensor_gemm_size(device.spec());
  return GemmMeans{
      "cublas", bf16 ? "bf16" : "f16", n,
      [type, size = static_cast<int>(n), cublas = open_cublas(device, queue)](
          Span c, Span a, Span b) { cublas({type, c, a, b, size, size, size, true}); }};
} catch (const Error& error) {
  if (error.kind() == Error::Kind::out_of_memory) throw;
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Module> load_tensor_kernels(Device& device) {
  return device.load({embedded::tensor_source(), embedded::tensor_image(), tensor_cpu_kernels()});
}

std::uint32_t tensor_gemm_size(const Spec& gpu) { return gpu.sms >= 48 ? 8192 : 4096; }

GemmMeans library_gemm(Device& device, Queue& queue, const std::string& type, std::uint32_t n) {
  return {"cublaslt", type, n, open_cublas_lt(device, queue, type, static_cast<int>(n))};
}

std::optional<GemmMeans> own_tensor_gemm(Device& device, Queue& queue, Module& module) try {
  const u32 n = tensor_gemm_size(device.spec());
  return GemmMeans{"tensor", "f16", n,
                   launching(device.spec(), queue, module.kernel("multiply_tensor"), n,
                             TENSOR_ROWS * TENSOR_COLUMNS)};
} catch (const Error& error) {
  if (error.kind() != Error::Kind::unsupported) throw;
  return std::nullopt;
}

GemmMeans hottest_gemm(Device& device, Queue& queue, Module& module) {
  const Spec& spec = device.spec();
  if (spec.is_cuda()) {
    if (auto means = cublas_gemm(device, queue)) return *means;
    if (auto means = own_tensor_gemm(device, queue, module)) return *means;
  }
  const u32 small = spec.sms >= 8 ? 1024 : 512;
  const u32 n = spec.gpu && !spec.integrated ? 2048 : small;
  return {"plain", "f32", n,
          launching(spec, queue, module.kernel("multiply_plain"), n, PLAIN_TILE * PLAIN_TILE)};
}

}  // namespace gpudyno
