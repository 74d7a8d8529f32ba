#include "machine/benchmarks/tensor/checked_gemm.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "machine/benchmarks/tensor/shape.h"

namespace gpudyno {
namespace {

struct StoredType {
  std::size_t bytes;
  i32 largest;
  u32 fraction_bits;  ///< 0 for whole numbers.
  u32 bias;

  [[nodiscard]] u32 bits_of(i32 value) const {
    if (fraction_bits == 0 || value == 0) return value;
    const u32 bits = bits_of_float(static_cast<float>(std::abs(value)));
    const u32 sign = value < 0 ? 1U << (8 * bytes - 1) : 0;
    return sign | (bits - ((127 - bias) << 23)) >> (23 - fraction_bits);
  }
};

StoredType stored_type(const std::string& type) {
  if (type == "bf16") return {2, 255, 7, 127};
  if (type == "f16") return {2, 255, 10, 15};
  if (type == "int8") return {1, 127, 0, 0};
  // Tensor cores keep only 13 bits or so of a sum in fp8.
  if (type == "fp8") return {1, 5, 3, 7};
  return {4, 255, 23, 127};
}

/// Its memory repeats a prime number of seeded elements, so that it is made at the speed of a copy.
/// It holds `slab` values of k for every row, and then the next as many.
class SeededMatrix {
 public:
  SeededMatrix(u32 n, u32 slab, u32 seed, StoredType type)
      : n_(n), slab_(slab), type_(type), values_(period + n) {
    for (u32 i = 0; i < values_.size(); ++i) {
      values_[i] = seeded_integer(seed, i % period) % (type.largest + 1);
    }
  }

  /// The elements of a row from `k` to the end of their slab.
  [[nodiscard]] const i32* at(u32 row, u32 k) const {
    return &values_[(k / slab_ * slab_ * n_ + row * slab_ + k % slab_) % period];
  }

  Buffer upload(Device& device, Queue& queue) const {
    Buffer matrix = device.allocate(type_.bytes * n_ * n_);
    std::vector<std::byte> bytes(std::min(period * type_.bytes, matrix.bytes()));
    for (std::size_t i = 0; i < bytes.size() / type_.bytes; ++i) {
      const u32 bits = type_.bits_of(values_[i]);
      std::memcpy(&bytes[i * type_.bytes], &bits, type_.bytes);
    }
    const Span all = matrix.span();
    queue.upload(all.first(bytes.size()), bytes.data());
    for (std::size_t done = bytes.size(); done < all.bytes; done *= 2) {
      const std::size_t more = std::min(done, all.bytes - done);
      queue.copy(all.part(done, more), all.first(more));
    }
    queue.finish();
    return matrix;
  }

 private:
  /// Far from every multiple of a slab's size. Were it near one, a row would repeat another's
  /// elements, and their products would add up past the integers that a float holds.
  static constexpr u32 period = 400009;

  u32 n_;
  u32 slab_;
  StoredType type_;
  std::vector<i32> values_;
};

}  // namespace

CheckedGemm::CheckedGemm(Device& device, Queue& queue, Module& module, GemmMeans means)
    : queue_(&queue),
      means_(std::move(means)),
      check_(module.kernel("check_gemm")),
      check_geometry_(Geometry::linear(means_.n, device.spec().is_cpu() ? 1 : TENSOR_THREADS)),
      c_(device.allocate(sizeof(float) * means_.n * means_.n)),
      verified_(device.allocate(sizeof(u32) * means_.n)) {
  make_inputs(device);
  queue.fill(c_.span(), 0xff);
  queue.fill(verified_.span(), 0);
  // One round now loads the kernels, and cuBLAS's workspace while there is still memory for it.
  multiply();
  check();
  queue.finish();
}

Subject CheckedGemm::subject(const std::string& benchmark) const {
  return {benchmark, means_.variant, {{"type", means_.type}, {"n", std::int64_t{means_.n}}}};
}

void CheckedGemm::make_inputs(Device& device) {
  const u32 n = means_.n;
  const u32 slab = means_.variant == "tensor" ? TENSOR_SLAB : n;
  const SeededMatrix a(n, slab, 1, stored_type(means_.type));
  const SeededMatrix b(n, slab, 2, stored_type(means_.type));
  a_ = a.upload(device, *queue_);
  b_ = b.upload(device, *queue_);

  // Column j of the GEMM, summed with weights w, is (w·a) · (row j of b): n² steps, not n³.
  std::vector<u32> weighted_a(n);
  std::vector<u32> expected(n);
  const u32 run = std::min(slab, 256U);
#pragma omp parallel for schedule(dynamic)
  for (u32 first = 0; first < n; first += run) {
    u32* sums = &weighted_a[first];
    for (u32 row = 0; row < n; ++row) {
      const i32* values = a.at(row, first);
      const u32 weight = row_weight(row);
#pragma omp simd
      for (std::size_t k = 0; k < run; ++k) sums[k] += weight * static_cast<u32>(values[k]);
    }
  }
#pragma omp parallel for schedule(dynamic, 64)
  for (u32 row = 0; row < n; ++row) {
    u32 sum = 0;
    for (u32 first = 0; first < n; first += slab) {
      const i32* values = b.at(row, first);
      const u32* weights = &weighted_a[first];
#pragma omp simd reduction(+ : sum)
      for (std::size_t k = 0; k < slab; ++k) sum += weights[k] * static_cast<u32>(values[k]);
    }
    expected[row] = sum;
  }
  expected_ = device.allocate(sizeof(u32) * n);
  queue_->upload(expected_.span(), expected.data());
  queue_->finish();
}

void CheckedGemm::check() {
  const u32 integers = means_.type == "int8" ? 1 : 0;
  queue_->launch(*check_, check_geometry_,
                 {c_.span(), means_.n, integers, expected_.span(), verified_.span()});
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
