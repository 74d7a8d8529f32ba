#pragma once

#include <functional>

#include "device/device.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// One GEMM, done over and over by the hottest means that the device has. Every element
/// of every round enters a checksum whose right value the host worked out in integers.
class CheckedGemm {
 public:
  CheckedGemm(Device& device, Queue& queue, Module& module);

  [[nodiscard]] const Subject& subject() const { return subject_; }
  [[nodiscard]] std::uint64_t flops() const { return 2ULL * n_ * n_ * n_; }
  [[nodiscard]] Span output() const { return c_.span(); }

  /// Both only queue their work.
  void multiply();
  void check();
  /// Waits, and returns how many rounds at least were wrong since the last call.
  std::uint64_t take_wrong_rounds();

 private:
  void choose_means(Device& device, Module& module);
  void make_inputs(Device& device);

  Queue* queue_;
  std::shared_ptr<Kernel> check_;
  Geometry check_geometry_;
  Subject subject_;
  std::function<void(Span c, Span a, Span b, int n)> multiply_;
  std::uint32_t n_ = 0;
  std::uint32_t checks_ = 0;
  Buffer a_;
  Buffer b_;
  Buffer c_;
  Buffer expected_;
  Buffer verified_;
};

}  // namespace gpudyno
