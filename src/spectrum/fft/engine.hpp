// What a back end does for a Plan or a Sweep, which has checked every argument.
#pragma once

#include <cstddef>
#include <memory>

#include "spectrum/fft/drift.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  Engine(Engine&&) = delete;
  Engine& operator=(Engine&&) = delete;
  virtual ~Engine() = default;

  virtual void run(const std::byte* samples, std::size_t rows, const Output& output,
                   Stream stream) = 0;
  /// Writes each row at each rate, the rates of a row side by side. All arrays are in the device's
  /// memory, and the transforms of all rates number under 2^32. A screen with weights takes the
  /// place of the search for spikes, and fills one slot a row.
  virtual void sweep(const std::byte* samples, std::size_t rows, const Drift& drift,
                     const Screen& screen, const Output& output, Stream stream) = 0;
  /// Adds transforms to the open row. Calls of `run` in between leave that row as it is.
  virtual void add(const std::byte* samples, std::size_t transforms, Stream stream) = 0;
  /// Writes the open row and empties it.
  virtual void finish(const Output& output, Stream stream) = 0;
  virtual void wait(Stream stream) = 0;
};

/// Throws an Error that says why there is no such GPU.
void require_gpu(int ordinal);

// `setup` must outlive the engine.
std::unique_ptr<Engine> make_engine(const Setup& setup);
std::unique_ptr<Engine> make_cpu_engine(const Setup& setup);
std::unique_ptr<Engine> make_cuda_engine(const Setup& setup, int ordinal);

}  // namespace gpudyno::spectrum
