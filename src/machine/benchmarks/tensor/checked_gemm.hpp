#pragma once

#include "machine/benchmarks/tensor/means.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// One GEMM, done over and over. Every element of a round that is checked enters a checksum whose
/// right value the host worked out in integers.
class CheckedGemm {
 public:
  /// `module` is from load_tensor_kernels. Does and checks one round.
  CheckedGemm(Device& device, Queue& queue, Module& module, GemmMeans means);

  [[nodiscard]] Subject subject(const std::string& benchmark) const;
  [[nodiscard]] std::uint64_t flops() const { return 2ULL * means_.n * means_.n * means_.n; }
  [[nodiscard]] Span output() const { return c_.span(); }

  /// Both only queue their work. A check poisons the output.
  void multiply() const { means_.multiply(c_.span(), a_.span(), b_.span()); }
  void check();
  /// Waits, and returns how many rounds at least were wrong since the last call.
  std::uint64_t take_wrong_rounds();

 private:
  void make_inputs(Device& device);

  Queue* queue_;
  GemmMeans means_;
  std::shared_ptr<Kernel> check_;
  Geometry check_geometry_;
  std::uint32_t checks_ = 0;
  Buffer a_;
  Buffer b_;
  Buffer c_;
  Buffer expected_;
  Buffer verified_;
};

}  // namespace gpudyno
