// The interface that the CPU, CUDA and OpenCL back ends share. Every operation throws Error.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/spec.hpp"
#include "device/memory.hpp"
#include "device/program.hpp"

namespace gpudyno {

class Kernel {
 public:
  virtual ~Kernel() = default;
  /// The largest block that this kernel can run with on its device.
  [[nodiscard]] virtual std::size_t max_threads() const = 0;
  /// CUfunction or cl_kernel.
  [[nodiscard]] virtual void* native() const = 0;
};

/// A Program loaded onto one device. Its kernels stay usable after it is gone.
class Module {
 public:
  virtual ~Module() = default;
  /// Throws an unsupported Error if the program has no such kernel for this device.
  virtual std::shared_ptr<Kernel> kernel(const std::string& name) = 0;
  /// A __constant__ or __device__ variable. Throws an unsupported Error under all but CUDA.
  virtual Span symbol(const std::string& name);
  /// CUmodule or cl_program.
  [[nodiscard]] virtual void* native() const = 0;
};

enum class Gate : std::uint8_t { open, closed };

/// Runs operations in order. Host memory that one uses must stay valid until finish() returns.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void upload(Span to, const void* from) = 0;
  virtual void download(void* to, Span from) = 0;
  /// The driver's own copy, of `from.bytes`.
  virtual void copy(Span to, Span from) = 0;
  virtual void fill(Span to, std::uint8_t byte) = 0;
  /// Throws an unsupported Error for a geometry that the kernel cannot run with.
  virtual void launch(const Kernel& kernel, const Geometry& geometry,
                      const std::vector<Argument>& arguments) = 0;
  virtual void finish() = 0;
  /// Seconds, on the device's clock, for the work that `enqueue` puts on this queue. A closed gate
  /// holds the work back until all of it is queued; the answer is empty if that took over 100 ms.
  virtual std::optional<double> time(const std::function<void()>& enqueue, Gate gate) = 0;
  /// cudaStream_t or cl_command_queue.
  [[nodiscard]] virtual void* native() const = 0;
};

/// Must outlive its queues, buffers and kernels.
class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual const Spec& spec() const = 0;
  /// An estimate where the driver does not say.
  virtual std::uint64_t free_bytes() = 0;
  /// These two throw an out_of_memory Error. The memory is not cleared.
  virtual Buffer allocate(std::size_t bytes) = 0;
  virtual HostBuffer allocate_pinned(std::size_t bytes) = 0;
  /// Pinned memory by the quickest means, which need not be those that other programs use. It
  /// must be freed: cudaDeviceReset does not take it along.
  virtual HostBuffer allocate_staging(std::size_t bytes) { return allocate_pinned(bytes); }
  virtual std::unique_ptr<Queue> make_queue() = 0;
  virtual std::unique_ptr<Module> load(const Program& program) = 0;
};

/// Blocks of `threads` threads that take `items_per_block` items each. The CPU gets a block for
/// each of its threads instead, whose kernels share the items out evenly.
Geometry cover(const Spec& spec, std::uint64_t items, std::size_t threads,
               std::uint64_t items_per_block);

/// Waits for the queue and returns the span's contents.
template <typename T>
std::vector<T> read_back(Queue& queue, Span from) {
  std::vector<T> values(from.bytes / sizeof(T));
  queue.download(values.data(), from);
  queue.finish();
  return values;
}

}  // namespace gpudyno
