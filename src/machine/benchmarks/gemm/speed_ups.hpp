// The GEMM's speed-ups: over what, and with what counted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/benchmarks/gemm/size.hpp"

namespace gpudyno::gemm {

enum class Baseline : std::uint8_t { serial, blas };
enum class Transfers : std::uint8_t { ignored, counted };

/// One measurement of gemm.multiply beside the CPU's times for the same GEMM. The types below
/// f32 stand against the CPU's f32.
struct Standing {
  const Measurement* measured = nullptr;
  Shape shape;
  std::string type;
  /// What a round trip took beyond its GEMM, for this type and shape.
  std::optional<double> transfer_seconds;
  std::optional<double> serial_seconds;
  std::optional<double> blas_seconds;

  [[nodiscard]] std::optional<double> seconds(Transfers transfers) const;
  /// Empty unless both sides were measured.
  [[nodiscard]] std::optional<double> speed_up(Baseline baseline, Transfers transfers) const;
};

/// The GEMMs of this host's CPU.
Measurements cpu_gemms(const Result& result, const std::string& host);

/// By type as measured, then squares before other shapes, then by size.
std::vector<Standing> standings(const Measurements& device, const Measurements& cpu);

/// Where a device's fastest variant overtakes the baseline for good, among square GEMMs.
struct BreakEven {
  std::optional<std::uint64_t> last_loss;
  std::optional<std::uint64_t> first_win;  ///< After the last loss.
  std::optional<double> size;              ///< Between the two, if there are both.
};

BreakEven break_even(const std::vector<Standing>& all, const std::string& type, Baseline baseline,
                     Transfers transfers);

/// Warns if OpenBLAS runs kernels that are older than the CPU's vectors.
std::string describe_blas(const Spec& spec, const std::string& library);

/// The spread of the speed-ups, the break-even sizes and our kernel against cuBLAS, a note each.
std::vector<std::string> describe_gemms(const Spec& spec, const Measurements& device,
                                        const Measurements& cpu);

}  // namespace gpudyno::gemm
