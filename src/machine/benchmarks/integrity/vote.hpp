#pragma once

#include "device/device.hpp"
#include "machine/benchmarks/integrity/tally.hpp"
#include "measure/check.hpp"
#include "result/result.hpp"

namespace gpudyno {

/// Gives every SM of a CUDA GPU the same seeded work, and compares what they make of it.
class SmVote {
 public:
  SmVote(Device& device, Queue& queue);

  [[nodiscard]] static Subject subject() { return {"integrity.vote", "majority"}; }

  /// These two only queue their work. With `plant`, one SM's answer has a bit flipped.
  void poison();
  void launch(bool plant = false);
  /// Waits, and counts the latest launch. The remark names an SM that has lagged in all so far.
  Check count();

 private:
  Queue* queue_;
  std::shared_ptr<Kernel> kernel_;
  Geometry geometry_;
  Buffer ballots_;
  VoteTally tally_;
  u32 seed_ = 0;
  u32 some_sm_ = 0;
};

}  // namespace gpudyno
