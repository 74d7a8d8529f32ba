// From samples to finished rows, with everything in the GPU's memory.
#pragma once

#include <cstddef>
#include <memory>

#include "spectrum/fft/cuda/transform.hpp"

namespace gpudyno::spectrum::cuda {

/// Where a transform cannot finish a row itself, its parts go through scratch memory to a second
/// kernel. A row with more parts than that memory holds is gathered in a carry: `length` doubles,
/// zero at first.
class RowPipeline {
 public:
  explicit RowPipeline(const Setup& setup);

  /// The most that `run` takes; 0 if a row needs `add` and `finish`.
  [[nodiscard]] std::size_t max_rows() const;
  /// The most that `add` takes.
  [[nodiscard]] std::size_t max_transforms() const { return capacity_ * limits_.group; }

  /// With no drift.
  [[nodiscard]] SampleSource source(const std::byte* samples) const;
  void run(const SampleSource& source, std::size_t rows, const Output& output, cudaStream_t stream,
           const Screen& screen = {});
  void add(const SampleSource& source, std::size_t transforms, double* carry, cudaStream_t stream);
  /// Leaves the carry zero.
  void finish(double* carry, const Output& output, cudaStream_t stream, const Screen& screen = {});

 private:
  [[nodiscard]] bool direct() const { return limits_.finishes && grouping_.parts == 1; }
  [[nodiscard]] std::size_t row_tiles() const;
  [[nodiscard]] Sink sink(const Output& output, const Screen& screen) const;
  [[nodiscard]] Sink parts_sink() const;
  void add_parts(std::size_t rows, unsigned count, FinishJob job, cudaStream_t stream) const;

  const Setup* setup_;
  std::unique_ptr<GpuTransform> transform_;
  GpuTransform::TransformLimits limits_;
  Grouping grouping_;
  std::size_t capacity_;  // Parts.
  GpuArray<float> parts_;
  GpuArray<float> window_;
  GpuArray<std::uint8_t> searched_;
  GpuArray<BinKey> tile_leaders_;
  GpuArray<float> tile_sums_;
  GpuArray<Peaks> tile_peaks_;
};

}  // namespace gpudyno::spectrum::cuda
