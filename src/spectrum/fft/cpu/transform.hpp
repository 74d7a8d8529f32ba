// One transform on the CPU.
#pragma once

#include <cstddef>
#include <memory>

#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum::cpu {

/// Holds only constant tables, so threads share one and bring their own work memory.
class CpuTransform {
 public:
  CpuTransform() = default;
  CpuTransform(const CpuTransform&) = delete;
  CpuTransform& operator=(const CpuTransform&) = delete;
  CpuTransform(CpuTransform&&) = delete;
  CpuTransform& operator=(CpuTransform&&) = delete;
  virtual ~CpuTransform() = default;

  [[nodiscard]] virtual std::size_t work_bytes() const = 0;
  /// Windows and transforms interleaved complex floats, then stores their power, or adds it.
  virtual void power(const float* samples, std::byte* work, float* power, bool add) const = 0;
  /// The same transform as interleaved complex floats, which may replace the samples.
  virtual void values(const float* samples, std::byte* work, float* values) const = 0;
};

/// For the lengths of Setup::fused.
std::unique_ptr<CpuTransform> make_simd_transform(const Setup& setup);
/// For any length, through KissFFT.
std::unique_ptr<CpuTransform> make_library_transform(const Setup& setup);

inline std::unique_ptr<CpuTransform> make_transform(const Setup& setup) {
  return setup.fused() ? make_simd_transform(setup) : make_library_transform(setup);
}

}  // namespace gpudyno::spectrum::cpu
