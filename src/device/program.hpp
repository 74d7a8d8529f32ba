// Kernels before they are loaded, and what a launch passes to them.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "device/memory.hpp"

namespace gpudyno {

struct Geometry {
  std::array<std::size_t, 3> blocks = {1, 1, 1};
  std::array<std::size_t, 3> threads = {1, 1, 1};
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory; CUDA only.

  static Geometry linear(std::size_t blocks, std::size_t threads) {
    return {.blocks = {blocks, 1, 1}, .threads = {threads, 1, 1}};
  }
  /// Throws an unsupported Error if a block is larger.
  void require_at_most(std::size_t max_threads) const;
};

/// A kernel's argument: a Span for a pointer, or a scalar of exactly the parameter's type.
/// Under OpenCL a Span with bytes but no memory is a __local array.
struct Argument {
  Span span;
  alignas(16) std::array<std::byte, 16> scalar = {};
  std::size_t scalar_bytes = 0;

  Argument(Span memory) : span(memory) {}

  template <typename Scalar>
    requires(std::is_trivially_copyable_v<Scalar> && !std::is_pointer_v<Scalar> &&
             sizeof(Scalar) <= 16)
  Argument(Scalar value) : scalar_bytes(sizeof value) {
    std::memcpy(scalar.data(), &value, sizeof value);
  }

  [[nodiscard]] bool is_span() const { return scalar_bytes == 0; }

  template <typename T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return span.pointer<std::remove_pointer_t<T>>();
    } else {
      T value{};
      std::memcpy(&value, scalar.data(), sizeof value);
      return value;
    }
  }
};

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// On the CPU a kernel is a function that does the work of one whole block.
struct Block {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  /// This block's part of `items`. It starts at a multiple of `granule`, or is empty.
  [[nodiscard]] Range share(std::uint64_t items, std::uint64_t granule = 1) const;
};

struct CpuKernel {
  std::string name;
  std::function<void(Block, const std::vector<Argument>&)> run;

  template <typename... Parameters>
  CpuKernel(std::string kernel_name, void (*function)(Block, Parameters...))
      : name(std::move(kernel_name)),
        run([function](Block block, const std::vector<Argument>& arguments) {
          [&]<std::size_t... index>(std::index_sequence<index...>) {
            function(block, arguments.at(index).template as<Parameters>()...);
          }(std::index_sequence_for<Parameters...>());
        }) {}
};

/// The same kernels, by the same names, for each back end.
struct Program {
  std::string_view opencl_source;
  std::string_view cuda_image;  ///< A fatbin, a cubin, or PTX with a zero byte after it.
  std::vector<CpuKernel> cpu_kernels;
  std::string opencl_options;
  std::string_view opencl_binary;  ///< What this driver made of a source, in place of the source.
};

}  // namespace gpudyno
