#pragma once

#include <vector>

#include "device/device.hpp"
#include "machine/benchmarks/gemm/reference.hpp"

namespace gpudyno::gemm {

/// One GEMM's matrices on a device and in host memory, which on the CPU are the same.
class Workload {
 public:
  /// Leaves the inputs on the device. Throws an out_of_memory Error. `queue` must outlive it.
  Workload(Device& device, Queue& queue, Device& host, Type type, const Shape& shape, bool pinned);

  [[nodiscard]] const Matrices& on_device() const { return on_device_; }
  [[nodiscard]] const Matrices& on_host() const { return on_host_; }

  /// These three only queue their work.
  void upload_inputs() const;
  void download_output() const;
  void poison_output() const;

  /// Waits, and checks the copy of c in host memory.
  [[nodiscard]] Check check_on_host() const;
  /// The same for the device's own.
  [[nodiscard]] Check check_on_device() const;

 private:
  Matrices allocate(const std::function<Buffer(std::size_t)>& make, Type type, const Shape& shape);
  [[nodiscard]] bool has_copies() const { return on_device_.c.memory != on_host_.c.memory; }

  Queue* queue_;
  std::vector<Buffer> buffers_;
  Matrices on_device_;
  Matrices on_host_;
  Reference reference_;
};

/// What the three matrices take together.
double bytes_of(Type type, const Shape& shape);

}  // namespace gpudyno::gemm
