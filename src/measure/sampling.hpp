#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "measure/case.hpp"
#include "measure/stopping.hpp"

namespace gpudyno {

/// Runs one case on a queue. Both must outlive it.
class Sampler {
 public:
  Sampler(Queue& queue, const Case& subject) : queue_(&queue), case_(&subject) {}

  /// Loads the kernels with an untimed run, then finds how many rounds fill a sample.
  void calibrate(const Effort& effort);
  /// Poisons the outputs, runs the body as a sample would, and checks what it wrote.
  Check check();
  void warm_up(const Effort& effort);
  /// The seconds that rounds() rounds take.
  double sample();

  [[nodiscard]] std::uint64_t rounds() const { return rounds_; }

 private:
  void prepare();

  Queue* queue_;
  const Case* case_;
  std::uint64_t rounds_ = 1;
  Gate gate_ = Gate::closed;
  int gate_timeouts_ = 0;
};

}  // namespace gpudyno
