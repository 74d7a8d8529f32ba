#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "result/result.hpp"

namespace gpudyno::gemm {

/// An m × k matrix times a k × n one.
struct Shape {
  std::uint64_t m = 1;
  std::uint64_t n = 1;
  std::uint64_t k = 1;

  /// BLAS counts in 32 bits.
  static constexpr std::uint64_t longest_side = std::uint64_t{1} << 30;

  static constexpr Shape square(std::uint64_t size) { return {size, size, size}; }
  /// Empty unless `m`, `n` and `k` are all there and in range.
  static std::optional<Shape> of(const Params& params);
  /// Reads "N" or "MxNxK". Throws an input Error that names `option`.
  static Shape parse(std::string_view option, std::string_view text);

  [[nodiscard]] Params params() const;
  [[nodiscard]] double flops() const { return 2.0 * m * n * k; }
  [[nodiscard]] std::uint64_t input_elements() const { return m * k + k * n; }
  [[nodiscard]] std::uint64_t output_elements() const { return m * n; }
  [[nodiscard]] bool is_square() const { return m == n && n == k; }
  auto operator<=>(const Shape&) const = default;
};

/// As `parse` reads it: "4096", "400x800x400".
std::string to_string(const Shape& shape);

}  // namespace gpudyno::gemm
