#include "machine/burn/checked_gemm.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "device/cuda/cublas.hpp"
#include "gpudyno/error.hpp"
#include "machine/burn/shape.h"

namespace gpudyno {
namespace {

constexpr i32 largest_element = 255;

i32 matrix_element(u32 seed, u64 index) { return seeded_integer(seed, index) % 256; }

/// Whole numbers of eight bits lose nothing in either format.
std::uint16_t as_16_bits(i32 value, bool bf16) {
  const u32 bits = bits_of_float(static_cast<float>(value));
  if (bf16 || value == 0) return bits >> 16;
  return (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - ((127 - 15) << 23)) >> 13;
}

/// Uploads the seeded matrix in this type and in slabs of a power of two, and shows each element to
/// see(row, k, value).
template <typename Stored>
Buffer make_matrix(Device& device, Queue& queue, u32 n, u32 slab, u32 seed, bool bf16,
                   const auto& see) {
  std::array<Stored, 2 * largest_element + 1> stored = {};
  for (i32 value = -largest_element; value <= largest_element; ++value) {
    stored.at(value + largest_element) = sizeof(Stored) == 2 ? as_16_bits(value, bf16) : value;
  }
  std::vector<Stored> elements(u64{n} * n);
  for (u32 row = 0; row < n; ++row) {
    for (u32 k = 0; k < n; ++k) {
      const i32 value = matrix_element(seed, row * n + k);
      const u32 within = k & (slab - 1);
      elements[(k - within) * n + row * slab + within] = stored[value + largest_element];
      see(row, k, static_cast<u32>(value));
    }
  }
  Buffer matrix = device.allocate(elements.size() * sizeof(Stored));
  queue.upload(matrix.span(), elements.data());
  queue.finish();
  return matrix;
}

Cublas cublas_if_any(const Device& device, const Queue& queue) {
  try {
    return open_cublas(device, queue);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::out_of_memory) throw;
    return {};
  }
}

std::shared_ptr<Kernel> kernel_if_any(Module& module, const std::string& name) {
  try {
    return module.kernel(name);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unsupported) throw;
    return nullptr;
  }
}

}  // namespace

CheckedGemm::CheckedGemm(Device& device, Queue& queue, Module& module)
    : queue_(&queue), check_(module.kernel("check_gemm")) {
  choose_means(device, module);
  make_inputs(device);
  check_geometry_ = Geometry::linear(n_, device.spec().is_cpu() ? 1 : BURN_THREADS);
  c_ = device.allocate(sizeof(float) * n_ * n_);
  verified_ = device.allocate(sizeof(u32) * n_);
  queue.fill(c_.span(), 0xff);
  queue.fill(verified_.span(), 0);
  // One round now loads the kernels, and cuBLAS's workspace while there is still memory for it.
  multiply();
  check();
  queue.finish();
}

void CheckedGemm::choose_means(Device& device, Module& module) {
  const Spec& spec = device.spec();
  const auto use = [&](const char* variant, const char* type, u32 n) {
    n_ = n;
    subject_ = {"burn.multiply", variant, {{"type", type}, {"n", std::int64_t{n}}}};
  };
  const auto launching = [&](const std::shared_ptr<Kernel>& kernel, u32 tile_elements) {
    const auto geometry =
        Geometry::linear(n_ * n_ / tile_elements, spec.is_cpu() ? 1 : BURN_THREADS);
    multiply_ = [queue = queue_, kernel, geometry](Span c, Span a, Span b, int n) {
      queue->launch(*kernel, geometry, {c, a, b, static_cast<u32>(n)});
    };
  };
  // Sizes fill the device, and keep a launch far below 200 ms on the slowest of its class.
  if (spec.is_cuda()) {
    const u32 n = spec.sms >= 48 ? 8192 : 4096;
    const bool bf16 = !spec.architecture.starts_with("sm_7");
    if (const Cublas cublas = cublas_if_any(device, *queue_)) {
      const auto type = bf16 ? CublasGemm::Type::bf16 : CublasGemm::Type::f16;
      multiply_ = [cublas, type](Span c, Span a, Span b, int size) {
        cublas({type, c, a, b, size, size, size, true});
      };
      use("cublas", bf16 ? "bf16" : "f16", n);
      return;
    }
    if (const auto kernel = kernel_if_any(module, "multiply_tensor")) {
      use("tensor", "f16", n);
      launching(kernel, BURN_TENSOR_ROWS * BURN_TENSOR_COLUMNS);
      return;
    }
  }
  const u32 small = spec.sms >= 8 ? 1024 : 512;
  use("plain", "f32", spec.gpu && !spec.integrated ? 2048 : small);
  launching(module.kernel("multiply_plain"), BURN_TILE * BURN_TILE);
}

void CheckedGemm::make_inputs(Device& device) {
  // Column j of the GEMM, summed with weights w, is (w·a) · (row j of b): n² steps, not n³.
  std::vector<u32> weighted_a(n_);
  std::vector<u32> expected(n_);
  const u32 slab = subject_.variant == "tensor" ? BURN_TENSOR_SLAB : n_;
  const auto make = [&](u32 seed, const auto& see) {
    const std::string type = subject_.text("type");
    return type == "f32"
               ? make_matrix<float>(device, *queue_, n_, slab, seed, false, see)
               : make_matrix<std::uint16_t>(device, *queue_, n_, slab, seed, type == "bf16", see);
  };
  a_ = make(1, [&](u32 row, u32 k, u32 value) { weighted_a[k] += row_weight(row) * value; });
  b_ = make(2, [&](u32 row, u32 k, u32 value) { expected[row] += weighted_a[k] * value; });
  expected_ = device.allocate(sizeof(u32) * n_);
  queue_->upload(expected_.span(), expected.data());
  queue_->finish();
}

void CheckedGemm::multiply() { multiply_(c_.span(), a_.span(), b_.span(), static_cast<int>(n_)); }

void CheckedGemm::check() {
  queue_->launch(*check_, check_geometry_, {c_.span(), n_, expected_.span(), verified_.span()});
  ++checks_;
}

std::uint64_t CheckedGemm::take_wrong_rounds() {
  // Right columns are counted, not wrong ones, so that a check which never ran fails too.
  const auto [fewest, most] = std::ranges::minmax(read_back<u32>(*queue_, verified_.span()));
  queue_->fill(verified_.span(), 0);
  const u32 checks = std::exchange(checks_, 0);
  return most > checks ? checks : checks - fewest;
}

}  // namespace gpudyno
