// The matrix product's speed-ups: over what, and with what counted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/product_shape.hpp"

namespace gpudyno::gemm {

enum class Baseline : std::uint8_t { serial, blas };
enum class Transfers : std::uint8_t { ignored, counted };

/// One measurement of gemm.multiply beside the CPU's times for the same product. The types below
/// f32 stand against the CPU's f32.
struct Standing {
  const Measurement* measured = nullptr;
  Shape shape;
  std::string type;
  /// What a round trip took beyond its product, for this type and shape.
  std::optional<double> transfer_seconds;
  std::optional<double> serial_seconds;
  std::optional<double> blas_seconds;

  [[nodiscard]] std::optional<double> seconds(Transfers transfers) const;
  /// Empty unless both sides were measured.
  [[nodiscard]] std::optional<double> speed_up(Baseline baseline, Transfers transfers) const;
};

using Measured = std::vector<const Measurement*>;

/// The matrix products of this host's CPU.
Measured cpu_products(const Result& result, const std::string& host);

/// By type as measured, then squares before other shapes, then by size.
std::vector<Standing> standings(const Measured& device, const Measured& cpu);

/// Where a device's fastest variant overtakes the baseline for good, among square products.
struct BreakEven {
  std::optional<std::uint64_t> last_loss;
  std::optional<std::uint64_t> first_win;  ///< After the last loss.
  std::optional<double> order;             ///< Between the two, if there are both.
};

BreakEven break_even(const std::vector<Standing>& all, const std::string& type, Baseline baseline,
                     Transfers transfers);

/// Warns if OpenBLAS runs kernels that are older than the CPU's vectors.
std::string describe_blas(const Spec& spec, const std::string& library);

/// The spread of the speed-ups, the break-even orders and our kernel against cuBLAS, a note each.
std::vector<std::string> describe_products(const Spec& spec, const Measured& device,
                                           const Measured& cpu);

}  // namespace gpudyno::gemm
