#pragma once

#include <cstddef>
#include <utility>

#include "core/handle.hpp"

namespace gpudyno {

/// A stretch of a device's memory, not owned.
struct Span {
  void* memory = nullptr;  ///< An address, or under OpenCL a cl_mem.
  std::size_t offset = 0;
  std::size_t bytes = 0;

  [[nodiscard]] Span part(std::size_t start, std::size_t length) const;
  [[nodiscard]] Span first(std::size_t length) const { return part(0, length); }

  /// For the CPU and CUDA only.
  template <typename T = void>
  [[nodiscard]] T* pointer() const {
    return static_cast<T*>(static_cast<void*>(static_cast<char*>(memory) + offset));
  }
};

/// Owns device memory.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Handle<void*> memory, std::size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

  [[nodiscard]] Span span() const { return {memory_.get(), 0, bytes_}; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  Handle<void*> memory_;
  std::size_t bytes_ = 0;
};

/// Host memory is memory of the CPU device, whoever allocated it: its spans have addresses.
using HostBuffer = Buffer;

}  // namespace gpudyno
