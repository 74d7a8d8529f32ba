#pragma once

#include <array>
#include <memory>

#include "machine/benchmarks/cores/scaler.hpp"
#include "machine/benchmarks/gemm/variants.hpp"
#include "machine/benchmarks/hybrid/job.hpp"

namespace gpudyno::hybrid {

/// Takes rows from host memory through one GPU and back, in chunks. Three queues take the chunks
/// in turn, so that one uploads while another computes and the third downloads.
class GpuLine {
 public:
  GpuLine(const Spec& gpu, const HybridJob& job, const std::vector<float>& b);

  [[nodiscard]] Device& device() const { return *device_; }
  /// Returns when `c` is complete. The upload of B is part of it.
  void run(Span c, Span a);

 private:
  struct Lane {
    std::unique_ptr<Queue> queue;
    std::unique_ptr<gemm::Variants> variants_of;
    gemm::Multiply multiply;
    Buffer a;
    Buffer c;
  };

  HybridJob job_;
  std::unique_ptr<Device> device_;
  std::optional<Scaler> scaler_;
  HostBuffer host_b_;
  Buffer b_;
  std::array<Lane, 3> lanes_;
};

}  // namespace gpudyno::hybrid
