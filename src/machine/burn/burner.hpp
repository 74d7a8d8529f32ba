#pragma once

#include <cstdint>
#include <optional>

#include "machine/burn/checked_gemm.hpp"
#include "machine/burn/patterns.hpp"

namespace gpudyno {

/// Where one bit is flipped on purpose, to show that it would be caught.
enum class Plant : std::uint8_t { nowhere, gemm, memory };

/// About a tenth of a second of a burn.
struct Batch {
  std::uint64_t rounds = 0;
  double seconds = 0;
  std::uint64_t wrong_rounds = 0;
  double step_seconds = 0;  ///< Of one step of the pattern test.
  double memory_passes = 0;
  std::optional<std::uint64_t> wrong_byte;
};

/// Keeps one device as hot as it will get, and checks all that it does.
class Burner {
 public:
  Burner(Device& device, double memory_share);

  [[nodiscard]] const CheckedGemm& gemm() const { return gemm_; }
  [[nodiscard]] const PatternTest& patterns() const { return patterns_; }

  Batch burn(Plant plant = Plant::nowhere);

 private:
  void flip_a_bit(Span memory);

  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Module> module_;
  CheckedGemm gemm_;
  PatternTest patterns_;
  std::uint64_t rounds_ = 1;
};

}  // namespace gpudyno
