#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"
#include "tune/problem/operand.hpp"
#include "tune/trial/tally.h"

namespace gpudyno::tune {

/// Elements on the device.
struct Array {
  Span span;
  ElementType type;

  [[nodiscard]] u64 numbers() const { return span.bytes / type.part_bytes(); }
};

/// How far a number may be from its answer.
struct Allowance {
  double max_ulp = 0;
  double scale = 0;
  double atol = 0;
  double rtol = 0;
};

/// Makes and examines data of any type where it is, on one device.
class UtilityKernels {
 public:
  /// Throws an unavailable Error for a device without f64.
  UtilityKernels(Device& device, Queue& queue);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] Queue& queue() const { return *queue_; }

  /// offset + spread × a number that is standard normal, or uniform from 0 to 1.
  void fill_random(const Array& array, bool normal, double offset, double spread, u64 seed);
  /// `element` holds the bytes of one.
  void fill_value(const Array& array, const std::string& element);
  /// `to` has the same type, or f64.
  void convert(const Array& to, const Array& from);
  Comparison compare(const Array& values, const Array& answers, const Allowance& allowance);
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
  std::shared_ptr<Kernel> widen_;
  std::shared_ptr<Kernel> hash_;
  std::shared_ptr<Kernel> compare_;
  Buffer tallies_;
  Buffer ballast_;
};

}  // namespace gpudyno::tune
