#pragma once

#include <array>
#include <memory>

#include "benchmarks/cores/scaler.hpp"
#include "benchmarks/gemm/ladder.hpp"
#include "benchmarks/hybrid/job.hpp"

namespace gpudyno::hybrid {

/// Takes rows from host memory through one card and back, in chunks. Three queues take the chunks
/// in turn, so that one uploads while another computes and the third downloads.
class CardLine {
 public:
  CardLine(const Spec& card, const Job& job, const std::vector<float>& b);

  [[nodiscard]] Device& device() const { return *device_; }
  /// Returns when `c` is complete. The upload of B is part of it.
  void run(Span c, Span a);

 private:
  struct Lane {
    std::unique_ptr<Queue> queue;
    std::unique_ptr<gemm::Ladder> ladder;
    gemm::Multiply multiply;
    Buffer a;
    Buffer c;
  };

  Job job_;
  std::unique_ptr<Device> device_;
  std::optional<Scaler> scaler_;
  HostBuffer host_b_;
  Buffer b_;
  std::array<Lane, 3> lanes_;
};

}  // namespace gpudyno::hybrid
