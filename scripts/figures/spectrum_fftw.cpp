// The CPU's fused spectra against FFTW with measured plans and a power pass, at equal threads.
// Usage: spectrum_fftw [THREADS]. Exits 1 if the geometric mean of the ratios is under 1.2.
// FFTW is under the GPL, so this program is never installed.
#include <fftw3.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "core/handle.hpp"
#include "core/seeded.h"
#include "gpudyno/spectrum.hpp"
#include "spectrum/fft/reference.hpp"

namespace {

using namespace gpudyno;

constexpr std::size_t total_samples = std::size_t{1} << 24;
constexpr int rounds = 15;

Handle<float*> aligned_floats(std::size_t count) { return {fftwf_alloc_real(count), fftwf_free}; }

fftwf_complex* as_complex(float* values) { return reinterpret_cast<fftwf_complex*>(values); }

[[gnu::target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")]] void power_pass(
    const float* values, float* power, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    power[i] = values[2 * i] * values[2 * i] + values[2 * i + 1] * values[2 * i + 1];
  }
}

/// Each thread transforms a few rows into its own cache and takes their power from there, which is
/// much faster than two passes over memory.
class FftwSpectra {
 public:
  FftwSpectra(std::size_t length, int threads, float* samples)
      : chunk_(std::max<std::size_t>(length, 1024)), threads_(threads) {
    for (int i = 0; i < threads; ++i) scratch_.push_back(aligned_floats(2 * chunk_));
    const int size = static_cast<int>(length);
    plan_ = {fftwf_plan_many_dft(1, &size, static_cast<int>(chunk_ / length), as_complex(samples),
                                 nullptr, 1, size, as_complex(scratch_[0].get()), nullptr, 1, size,
                                 FFTW_FORWARD, FFTW_MEASURE),
             fftwf_destroy_plan};
  }

  void run(float* samples, float* power) const {
#pragma omp parallel for schedule(static) num_threads(threads_)
    for (std::size_t first = 0; first < total_samples; first += chunk_) {
      float* values = scratch_[omp_get_thread_num()].get();
      fftwf_execute_dft(plan_.get(), as_complex(samples + 2 * first), as_complex(values));
      power_pass(values, power + first, chunk_);
    }
  }

 private:
  std::size_t chunk_;
  int threads_;
  std::vector<Handle<float*>> scratch_;
  Handle<fftwf_plan> plan_;
};

struct Runner {
  std::function<void()> run;
  std::vector<double> seconds;
  double error = 0;

  void time() {
    const auto start = std::chrono::steady_clock::now();
    run();
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }

  double median() {
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  }
};

/// Prints one length's row and returns FFTW's time over ours, or 0 if either is wrong.
double compare(std::size_t length, int threads, float* samples, float* power) {
  const FftwSpectra fftw(length, threads, samples);  // Planning overwrites the samples.
  for (std::size_t i = 0; i < 2 * total_samples; ++i) samples[i] = seeded_float(1, i);
  spectrum::Plan plan({.length = length, .threads = threads});
  Runner ours{[&] { plan.run({samples, total_samples}, {.spectra = {power, total_samples}}); }};
  Runner variant{[&] { fftw.run(samples, power); }};

  const std::size_t last = total_samples - length;
  const auto exact = spectrum::exact_row(plan.options(), samples + 2 * last);
  for (Runner* runner : {&ours, &variant}) {
    std::fill_n(power, total_samples, std::nanf(""));
    runner->run();
    runner->error = spectrum::relative_error({power + last, length}, exact.spectrum);
  }
  for (int round = 0; round < rounds; ++round) {
    ours.time();
    variant.time();
  }
  const double ratio = variant.median() / ours.median();
  std::printf("| %zu | %.2f | %.2f | %.2f | %.1e | %.1e |\n", length, 1e3 * ours.median(),
              1e3 * variant.median(), ratio, ours.error, variant.error);
  return ours.error < 1e-6 && variant.error < 1e-6 ? ratio : 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const int threads = argc > 1 ? std::max(1, std::stoi(argv[1])) : omp_get_max_threads();
  const auto samples = aligned_floats(2 * total_samples);
  const auto power = aligned_floats(total_samples);
  std::printf("%s, %d threads, 2^24 samples.\n\n", fftwf_version, threads);
  std::puts(
      "| Length | Fused, ms | FFTW, ms | Ratio | Error | FFTW's "
      "|\n|---:|---:|---:|---:|---:|---:|");
  double logs = 0;
  int lengths = 0;
  for (std::size_t length = 64; length <= 65536; length *= 2, ++lengths) {
    logs += std::log(compare(length, threads, samples.get(), power.get()));
  }
  const double mean = std::exp(logs / lengths);
  std::printf("| Geometric mean (target 1.2) | | | %.2f%s | | |\n", mean, mean >= 1.2 ? "" : "*");
  return mean >= 1.2 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "spectrum_fftw [THREADS]: %s\n", error.what());
  return 2;
}
