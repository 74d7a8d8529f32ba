// The ways from samples on a GPU to their power.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/units.hpp"
#include "device/cuda/linked_kernels.hpp"
#include "spectrum/fft/cuda/kernels.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum::cuda {

/// A sink's tile_leaders, tile_sums and tile_peaks have room for this many tiles.
inline constexpr std::size_t max_tiles = 131072;

/// A row's transforms, cut into parts whose powers one kernel adds up.
struct Grouping {
  Grouping(std::size_t transforms, std::size_t largest_group)
      : integrate(static_cast<unsigned>(transforms)),
        group(static_cast<unsigned>(ceil_div(transforms, ceil_div(transforms, largest_group)))),
        parts(static_cast<unsigned>(ceil_div(transforms, group))) {}

  unsigned integrate;
  unsigned group;
  unsigned parts;
};

class GpuTransform {
 public:
  struct TransformLimits {
    std::size_t group;  ///< Transforms in a part.
    std::size_t parts;  ///< Parts in a run.
    bool finishes;      ///< If false, it writes only raw power, whatever the sink asks for.
  };

  GpuTransform() = default;
  GpuTransform(const GpuTransform&) = delete;
  GpuTransform& operator=(const GpuTransform&) = delete;
  GpuTransform(GpuTransform&&) = delete;
  GpuTransform& operator=(GpuTransform&&) = delete;
  virtual ~GpuTransform() = default;

  [[nodiscard]] virtual TransformLimits limits() const = 0;
  /// Gives the sink each part of each row, as a row of its own.
  virtual void run(const SampleSource& source, std::size_t rows, const Grouping& grouping,
                   const Sink& sink, cudaStream_t stream) = 0;
};

/// Turns the tiles of rows that have been searched or screened into their spikes.
inline void merge_rows(const MergeJob& job, cudaStream_t stream) {
  if (job.sink.spikes == nullptr) return;
  launch_flat(job.sink.screen.weights != nullptr ? merge_peaks_kernel() : merge_tiles_kernel(),
              32 * std::size_t{job.rows}, job, stream);
}

/// The twiddles of Tables.
std::vector<float2> twiddle_table(std::size_t length);

/// With no window and no drift.
inline SampleSource source_of(SampleLayout layout, const std::byte* samples, std::size_t hop) {
  return {.samples = samples,
          .hop_bytes = hop * sample_bytes(layout.format),
          .sample_bytes = static_cast<unsigned>(sample_bytes(layout.format)),
          .format = layout.format,
          .swap_iq = layout.swap_iq,
          .hop = static_cast<unsigned>(hop)};
}

/// For the lengths of Setup::fused: the fastest of our kernels that the current GPU can run.
std::unique_ptr<GpuTransform> make_fused_transform(const Setup& setup);
/// For any length, through cuFFT.
std::unique_ptr<GpuTransform> make_library_transform(const Setup& setup);

}  // namespace gpudyno::spectrum::cuda
