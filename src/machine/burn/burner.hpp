#pragma once

#include <cstdint>
#include <optional>

#include "machine/benchmarks/integrity/vote.hpp"
#include "machine/benchmarks/tensor/checked_gemm.hpp"
#include "machine/burn/patterns.hpp"

namespace gpudyno {

/// Where one bit is flipped on purpose, to show that it would be caught.
enum class Plant : std::uint8_t { nowhere, gemm, memory, sm };

/// What a GPU does after each batch of its main GEMM: a GEMM in another type, or a vote of its SMs.
struct Interlude {
  Subject subject;
  std::uint64_t flops = 0;  ///< Of one round, as are the seconds.
  double seconds = 0;
  std::string fault;
  std::string remark;
};

/// About a tenth of a second of a burn.
struct Batch {
  std::uint64_t rounds = 0;
  double seconds = 0;
  std::uint64_t wrong_rounds = 0;
  double step_seconds = 0;  ///< Of one step of the pattern test.
  double memory_passes = 0;
  std::optional<std::uint64_t> wrong_byte;
  std::vector<Interlude> interludes;
  double interlude_seconds = 0;  ///< On top of `seconds`.
};

/// Keeps one device as hot as it will get, and checks all that it does.
class Burner {
 public:
  Burner(Device& device, double memory_share);

  [[nodiscard]] const CheckedGemm& gemm() const { return gemm_; }
  [[nodiscard]] const PatternTest& patterns() const { return patterns_; }

  Batch burn(Plant plant = Plant::nowhere);

 private:
  struct OtherType {
    CheckedGemm gemm;
    std::uint64_t rounds = 1;
  };

  std::vector<OtherType> open_other_types(Device& device);
  void flip_a_bit(Span memory);
  void add_interludes(Batch& batch, Plant plant);

  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Module> module_;
  CheckedGemm gemm_;
  std::vector<OtherType> other_types_;
  std::optional<SmVote> vote_;
  PatternTest patterns_;  // Last, as it takes the memory that is left.
  std::uint64_t rounds_ = 1;
};

}  // namespace gpudyno
