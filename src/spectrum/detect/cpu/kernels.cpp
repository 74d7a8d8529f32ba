#include "spectrum/detect/kernels.hpp"

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <numbers>
#include <vector>

#include "core/units.hpp"
#include "spectrum/detect/cpu/fold.hpp"
#include "spectrum/detect/cpu/whiten.hpp"

namespace gpudyno::spectrum {
namespace cpu {
namespace {

/// As sum_logs, without a call for each bin. A logarithm is the exponent's plus a series.
LogSum sum_logs_of_wide_cell(const NoiseJob& job, unsigned window, std::size_t cell) {
  const std::size_t first = cell << job.shift;
  const std::size_t end = std::min<std::size_t>((cell + 1) << job.shift, job.bins);
  const std::uint8_t* searched = job.searched;
  float sum = 0;
  float count = 0;
  for (std::size_t row = 0; row < job.rows; ++row) {
    const float* powers = job.powers + (std::size_t{window} * job.rows + row) * job.bins;
    const float least = rounding_share * powers[0];
#pragma omp simd simdlen(16) reduction(+ : sum, count)
    for (std::size_t bin = first; bin < end; ++bin) {
      const float power = powers[bin];
      const int counts = static_cast<int>(searched[bin] != 0) & static_cast<int>(power > least) &
                         static_cast<int>(power <= FLT_MAX);
      // The rest lies from 0.7 to 1.4.
      const int bits = std::bit_cast<int>(power) & 0x7fffffff;
      const int exponent = (bits - 0x3f3504f3) >> 23;
      const auto rest = std::bit_cast<float>(bits - exponent * (1 << 23));
      const float z = (rest - 1) / (rest + 1);
      const float logarithm =
          static_cast<float>(exponent) * std::numbers::ln2_v<float> + z * (2 + z * z * (2.0F / 3));
      sum += static_cast<float>(counts) * logarithm;
      count += static_cast<float>(counts);
    }
  }
  return {sum, count};
}

class CpuSweepKernels final : public SweepKernels {
 public:
  explicit CpuSweepKernels(int threads) : threads_(threads) {}

  [[nodiscard]] WorkBudget budget() const override {
    const auto threads = static_cast<std::size_t>(threads_);
    return {.cache_bytes = 16 * MiB, .points = threads << 24, .additions = threads << 31};
  }

  void read_columns(float* to, const float* from, std::size_t pitch, std::size_t columns,
                    std::size_t rows) override {
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(from + row * pitch, columns, to + row * columns);
  }

  void whiten(SampleLayout layout, const std::byte* samples, std::size_t chunks,
              float* out) override {
    const std::size_t shares = std::min<std::size_t>(threads_, chunks);
    while (whiteners_.size() < shares) whiteners_.emplace_back(whitening_chunk);
#pragma omp parallel for schedule(static, 1) num_threads(threads_) if (shares > 1)
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      const std::size_t first = chunk * whitening_chunk;
      whiteners_[omp_get_thread_num()].run(layout, samples + first * sample_bytes(layout.format),
                                           out + 2 * first);
    }
  }

  void estimate_noise(const NoiseJob& job) override {
    const std::size_t cells = std::size_t{job.windows} * job.cells;
#pragma omp parallel num_threads(threads_) if (cells > 256)
    {
#pragma omp for
      for (std::size_t i = 0; i < cells; ++i) {
        const auto window = static_cast<unsigned>(i / job.cells);
        store_logs(job, window, i % job.cells,
                   job.shift < 3 ? sum_logs(job, window, i % job.cells, 0, 1)
                                 : sum_logs_of_wide_cell(job, window, i % job.cells));
      }
#pragma omp for
      for (unsigned window = 0; window < job.windows; ++window) {
        if (job.roughness != nullptr) measure_roughness(job, window);
      }
#pragma omp for
      for (std::size_t i = 0; i < cells; ++i)
        clean_cell(job, i / job.cells, static_cast<int>(i % job.cells));
#pragma omp for
      for (std::size_t i = 0; i < cells; ++i)
        smooth_cell(job, i / job.cells, static_cast<int>(i % job.cells));
    }
  }

  void fold(const FoldJob& job) override { cpu::fold(job, threads_); }

 private:
  int threads_;
  std::vector<Whitener> whiteners_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<SweepKernels> make_cpu_kernels(const Device& device) {
  return std::make_unique<cpu::CpuSweepKernels>(device.spec().threads);
}

}  // namespace gpudyno::spectrum
