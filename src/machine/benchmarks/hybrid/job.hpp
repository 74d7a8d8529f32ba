// The job that is shared out: C = A × B or C = scalar × A, cut into rows of A and C.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace gpudyno::hybrid {

struct HybridJob {
  static constexpr float scalar = -21.0F / 32;

  bool is_gemm = false;
  std::uint64_t width = 0;  ///< Of every matrix; B is square. A multiple of 512, up to 8192.

  [[nodiscard]] std::uint64_t row_bytes() const { return width * sizeof(float); }
  [[nodiscard]] std::uint64_t row_flops() const { return is_gemm ? 2 * width * width : width; }
};

/// Elements are seeded multiples of 1/32 in [-1, 1), a function of their place in the whole matrix.
/// Every sum of GEMMs is then exact in f32, whichever device adds it up and in whatever order.
void fill_row_of_a(std::span<float> elements, std::uint64_t row);
std::vector<float> make_b(const HybridJob& job);

/// A row of C as one number: its elements, times odd random weights, added up modulo 2^64. Any one
/// wrong element changes it, and what it should be follows from a row of A alone.
class Digests {
 public:
  explicit Digests(const HybridJob& job);

  /// Empty if an element is no multiple of 1/1024.
  [[nodiscard]] std::optional<std::uint64_t> of(const float* row_of_c) const;
  [[nodiscard]] std::uint64_t expected(std::uint64_t row) const;

 private:
  std::vector<std::uint64_t> weights_;
  std::vector<std::uint64_t> weights_of_a_;
};

/// Whole numbers that add up to `rows`, in proportion to `rates`, of which one must be above zero.
std::vector<std::uint64_t> split_rows(std::uint64_t rows, const std::vector<double>& rates);

}  // namespace gpudyno::hybrid
