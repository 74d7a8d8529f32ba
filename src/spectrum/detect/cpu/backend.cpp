#include "spectrum/detect/backend.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/format.hpp"
#include "core/units.hpp"
#include "spectrum/detect/cpu/fold.hpp"
#include "spectrum/detect/cpu/whiten.hpp"

namespace gpudyno::spectrum {
namespace cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : threads_(threads > 0 ? threads : omp_get_max_threads()) {}

  [[nodiscard]] WorkBudget budget() const override {
    const auto threads = static_cast<std::size_t>(threads_);
    return {.cache_bytes = 16 * MiB, .points = threads << 24, .additions = threads << 31};
  }

  [[nodiscard]] Stream stream() const override { return nullptr; }

  Handle<void*> allocate(std::size_t bytes) override {
    Handle<void*> memory(std::malloc(std::max<std::size_t>(bytes, 1)), std::free);
    if (memory) return memory;
    throw Error(Error::Kind::out_of_memory,
                formatted("the sweep needs {} more of host memory", format_bytes(bytes)));
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void copy_column(float* to, const float* from, std::size_t pitch, std::size_t rows) override {
    for (std::size_t row = 0; row < rows; ++row) to[row] = from[row * pitch];
  }

  void whiten(SampleLayout layout, const std::byte* samples, std::size_t chunks,
              float* out) override {
    const std::size_t shares = std::min<std::size_t>(threads_, chunks);
    while (whiteners_.size() < shares) whiteners_.emplace_back(whitening_chunk);
#pragma omp parallel for num_threads(shares)
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      const std::size_t first = chunk * whitening_chunk;
      whiteners_[omp_get_thread_num()].run(layout, samples + first * sample_bytes(layout.format),
                                           out + 2 * first);
    }
  }

  void fold(const FoldJob& job) override { cpu::fold(job, threads_); }

 private:
  int threads_;
  std::vector<Whitener> whiteners_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<cpu::CpuBackend>(threads);
}

}  // namespace gpudyno::spectrum
