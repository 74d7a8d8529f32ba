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
  /// Adds transforms to an open row: a total for each of `length` bins, in the device's memory.
  virtual void add(const std::byte* samples, std::size_t transforms, double* totals,
                   Stream stream) = 0;
  /// Writes an open row and empties it.
  virtual void finish(double* totals, const Output& output, Stream stream) = 0;
  /// One of the engine's own, empty at first. Calls of `run` leave it as it is.
  virtual double* open_row() = 0;
  virtual void wait(Stream stream) = 0;
};

/// Throws an Error that says why there is no such GPU.
void require_gpu(int ordinal);

// `setup` must outlive the engine.
std::unique_ptr<Engine> make_engine(const Setup& setup);
std::unique_ptr<Engine> make_cpu_engine(const Setup& setup);
std::unique_ptr<Engine> make_cuda_engine(const Setup& setup, int ordinal);

}  // namespace gpudyno::spectrum
