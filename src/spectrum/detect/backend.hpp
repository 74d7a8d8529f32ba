// What a Sweep needs of a device, besides an Engine for each length.
#pragma once

#include <cstddef>
#include <memory>

#include "core/handle.hpp"
#include "spectrum/detect/fold_job.hpp"
#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {

inline constexpr std::size_t whitening_chunk = 32768;

/// The most work for one call: enough to fill the device, and little enough for prompt progress.
struct WorkBudget {
  std::size_t cache_bytes;  ///< Of powers that wait to be folded.
  std::size_t points;       ///< Transforms times their length.
  std::size_t additions;    ///< Periods times the rows that each folds.
};

/// Arrays are in the device's memory unless it says otherwise. Work runs in order.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  Backend(Backend&&) = delete;
  Backend& operator=(Backend&&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual WorkBudget budget() const = 0;
  [[nodiscard]] virtual Stream stream() const = 0;
  virtual Handle<void*> allocate(std::size_t bytes) = 0;
  /// These two take either kind of memory, and return when all work is done.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy_column(float* to, const float* from, std::size_t pitch, std::size_t rows) = 0;

  /// Writes whole chunks as interleaved complex floats.
  virtual void whiten(SampleLayout layout, const std::byte* samples, std::size_t chunks,
                      float* out) = 0;
  virtual void fold(const FoldJob& job) = 0;
};

/// For the device of `options`.
std::unique_ptr<Backend> make_backend(const Options& options, Stream stream);
std::unique_ptr<Backend> make_cpu_backend(int threads);
std::unique_ptr<Backend> make_cuda_backend(int ordinal, Stream stream);

}  // namespace gpudyno::spectrum
