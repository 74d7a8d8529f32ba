#pragma once

#include <optional>
#include <vector>

#include "device/device.hpp"

namespace gpudyno {

/// Memory full of a pattern that depends on the address. Each step verifies one stretch and gives
/// it the next pattern, so a stretch lies untouched, and hot, for a whole pass.
class PatternTest {
 public:
  /// Takes up to this share of the free memory, and writes the first pattern.
  PatternTest(Device& device, Queue& queue, double share);

  [[nodiscard]] std::uint64_t bytes() const { return stretches_.size() * step_bytes(); }
  [[nodiscard]] std::uint64_t step_bytes() const { return stretches_.front().bytes; }
  /// How often all of it has been verified.
  [[nodiscard]] double passes() const;
  [[nodiscard]] Span next_stretch() const { return stretches_[steps_ % stretches_.size()]; }

  /// Only queues the work.
  void step();
  /// Waits, and returns the offset of a byte near a wrong one, if there was any since the last
  /// call.
  std::optional<std::uint64_t> take_fault();

 private:
  Queue* queue_;
  std::shared_ptr<Kernel> renew_;
  Geometry geometry_;
  Buffer fault_;
  std::vector<Buffer> buffers_;
  std::vector<Span> stretches_;
  std::uint64_t steps_ = 0;
};

}  // namespace gpudyno
