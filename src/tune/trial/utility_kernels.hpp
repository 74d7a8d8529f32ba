#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"
#include "tune/referee/patterns.hpp"
#include "tune/referee/tolerance.hpp"
#include "tune/trial/tally.h"

namespace gpudyno::tune {

/// Elements on the device.
struct Array {
  Span span;
  ElementType type;

  [[nodiscard]] u64 numbers() const { return span.bytes / type.part_bytes(); }
};

/// kernels.cl, with one thread in a block.
std::vector<CpuKernel> utility_kernels_for_cpu();

/// Makes and examines data of any type where it is, on one device.
class UtilityKernels {
 public:
  /// Throws an unavailable Error for a device without f64.
  UtilityKernels(Device& device, Queue& queue);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] Queue& queue() const { return *queue_; }

  void fill_random(const Array& array, const Distribution& numbers);
  /// Writes `numbers` at the places of `where`, and leaves the rest.
  void sprinkle(const Array& array, const Sprinkle& where, const Distribution& numbers);
  /// Moves each real number by about `share` of itself. A negative share moves them the other way.
  void nudge(const Array& array, double share, u64 seed);
  /// Raises `slack`, an f64 for each number, to `factor` times the distance between the two.
  void raise_slack(Span slack, const Array& others, const Array& answers, double factor);
  /// `element` holds the bytes of one.
  void fill_value(const Array& array, const std::string& element);
  /// `to` has the same type, or f64.
  void convert(const Array& to, const Array& from);
  NumberTally compare(const Array& values, const Array& answers, const Allowance& allowance,
                      Span slack = {});
  /// Each span's buffer must end on a multiple of 8 bytes.
  std::vector<u64> hash(const std::vector<Span>& spans);
  /// Reads twice the last cache's worth of other memory.
  void evict_cache();
  [[nodiscard]] u64 cache_bytes() const;

 private:
  /// Adds `count` and the rows to the arguments, and returns the number of blocks.
  std::size_t launch(const Kernel& kernel, std::vector<Argument> arguments, u64 count);
  std::size_t start_hash(Span span, std::size_t slot);

  Device* device_;
  Queue* queue_;
  std::shared_ptr<Kernel> fill_random_;
  std::shared_ptr<Kernel> fill_value_;
  std::shared_ptr<Kernel> nudge_;
  std::shared_ptr<Kernel> raise_slack_;
  std::shared_ptr<Kernel> widen_;
  std::shared_ptr<Kernel> hash_;
  std::shared_ptr<Kernel> compare_;
  Buffer tallies_;
  Buffer ballast_;
};

}  // namespace gpudyno::tune
