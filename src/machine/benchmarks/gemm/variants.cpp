#include "machine/benchmarks/gemm/variants.hpp"

#include "core/portable.h"
#include "core/units.hpp"
#include "embedded/gemm_image.hpp"
#include "embedded/gemm_source.hpp"
#include "gpudyno/error.hpp"
#include "machine/benchmarks/gemm/shape.h"
#include "machine/benchmarks/gemm/tuned.hpp"

namespace gpudyno::gemm {
namespace {

/// The textbook's three loops, which most published speed-ups are measured against.
template <typename Real>
void three_loops(const Matrices& whole, const Piece& piece) {
  const Matrices part = starting_at(whole, piece);
  const Real* a = part.a.pointer<Real>();
  const Real* b = part.b.pointer<Real>();
  Real* c = part.c.pointer<Real>();
  const u64 n = whole.shape.n;
  const u64 k = whole.shape.k;
  for (u64 row = 0; row < piece.size.m; ++row) {
    for (u64 column = 0; column < piece.size.n; ++column) {
      Real sum = piece.step > 0 ? c[row * n + column] : 0;
      for (u64 step = 0; step < piece.size.k; ++step)
        sum += a[row * k + step] * b[step * n + column];
      c[row * n + column] = sum;
    }
  }
}

}  // namespace

bool has_wide_tensor_cores(const Spec& spec) {
  return spec.is_cuda() && spec.architecture.starts_with("sm_") &&
         std::stoi(spec.architecture.substr(3)) >= 80;
}

std::vector<std::string> Variants::variants(Type type) const {
  const Spec& spec = device_->spec();
  if (type != Type::f32 && type != Type::f64) {
    return spec.is_cuda() ? std::vector<std::string>{"vendor"} : std::vector<std::string>{};
  }
  if (spec.is_cpu()) return {"serial", "vendor"};
  if (spec.is_cuda()) return {"naive", "tiled", "tuned", "vendor"};
  return {"naive", "tiled"};
}

Variant Variants::way(const std::string& variant, Type type) {
  if (variant == "serial") {
    return {variant, type == Type::f64 ? three_loops<double> : three_loops<float>};
  }
  if (variant == "tuned") return {variant, tuned_multiply(*device_, *queue_)};
  if (variant != "vendor") return {variant, portable(variant + "_" + facts(type).name)};
  if (!device_->spec().is_cpu()) {
    if (!has_wide_tensor_cores(device_->spec()) && (type == Type::tf32 || type == Type::bf16)) {
      throw Error(Error::Kind::unsupported, "tf32 and bf16 need compute capability 8.0");
    }
    return {variant, through_cublas(), "cuBLAS"};
  }
  if (!blas_) blas_ = std::make_unique<CpuBlas>(device_->spec().threads);
  return {variant, std::bind_front(&CpuBlas::multiply, blas_.get()), blas_->description()};
}

Variant Variants::top(Type type) {
  const std::vector<std::string> all = variants(type);
  try {
    return way(all.back(), type);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unavailable || all.size() < 3) throw;
    return way("tuned", type);
  }
}

Multiply Variants::portable(const std::string& kernel_name) {
  if (!module_) module_ = device_->load({embedded::gemm_source(), embedded::gemm_image()});
  return [queue = queue_, kernel = module_->kernel(kernel_name)](const Matrices& whole,
                                                                 const Piece& piece) {
    // OpenCL cannot pass a buffer from just any element on.
    const auto& [size, row, column, step] = piece;
    const auto [m, n, k] = whole.shape;
    const auto narrow = [](u64 count) { return static_cast<u32>(count); };
    const u64 blocks = ceil_div(size.m, GEMM_TILE) * ceil_div(size.n, GEMM_TILE);
    queue->launch(
        *kernel, Geometry::linear(blocks, GEMM_TILE * GEMM_TILE),
        {whole.c, whole.a, whole.b, row * n + column, row * k + step, step * n + column,
         narrow(size.m), narrow(size.n), narrow(size.k), narrow(n), narrow(k), narrow(step)});
  };
}

Multiply Variants::through_cublas() {
  if (!cublas_) cublas_ = open_cublas(*device_, *queue_);
  return [this](const Matrices& whole, const Piece& piece) {
    // cuBLAS stores by columns, so it sees the transposes: cᵀ = bᵀ × aᵀ.
    const Matrices part = starting_at(whole, piece);
    const auto narrow = [](u64 count) { return static_cast<int>(count); };
    cublas_({.type = whole.type,
             .c = part.c,
             .a = part.b,
             .b = part.a,
             .m = narrow(piece.size.n),
             .n = narrow(piece.size.m),
             .k = narrow(piece.size.k),
             .whole_m = narrow(whole.shape.n),
             .whole_k = narrow(whole.shape.k),
             .adding = piece.step > 0});
  };
}

}  // namespace gpudyno::gemm
