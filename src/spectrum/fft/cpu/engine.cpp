// Shares rows among threads. A row goes from samples to spikes within one thread's cache.
#include "spectrum/fft/engine.hpp"

#include <hwy/aligned_allocator.h>
#include <omp.h>

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "spectrum/fft/cpu/row_steps.hpp"
#include "spectrum/fft/cpu/transform.hpp"

namespace gpudyno::spectrum {
namespace cpu {
namespace {

/// Left untouched, so that a thread that never works costs no memory.
template <typename T>
hwy::AlignedFreeUniquePtr<T[]> untouched(std::size_t count) {
  auto memory = hwy::AllocateAligned<T>(count);
  if (!memory) throw std::bad_alloc();
  return memory;
}

struct Scratch {
  Scratch(std::size_t length, std::size_t work_bytes)
      : unpacked(untouched<float>(2 * (length + dechirp_stretch))),
        work(untouched<std::byte>(work_bytes)),
        power(untouched<float>(length)),
        totals(untouched<double>(length)),
        weights(untouched<float>(length)) {}

  hwy::AlignedFreeUniquePtr<float[]> unpacked;
  hwy::AlignedFreeUniquePtr<std::byte[]> work;
  hwy::AlignedFreeUniquePtr<float[]> power;
  hwy::AlignedFreeUniquePtr<double[]> totals;
  hwy::AlignedFreeUniquePtr<float[]> weights;  // A screen's, for each bin.
};

/// Successive transforms, from one of them on.
struct Cursor {
  const std::byte* samples = nullptr;  // Of transform 0.
  std::size_t transform = 0;
  const Drift* drift = nullptr;
  unsigned rate = 0;

  Cursor operator+(std::size_t transforms) const {
    return {samples, transform + transforms, drift, rate};
  }
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const Setup& setup)
      : setup_(setup),
        length_(setup.options.length),
        hop_bytes_(setup.hop * sample_bytes(setup.layout.format)),
        transform_(make_transform(setup)),
        long_row_(setup.options.integrate > max_group ? length_ : 0) {
    const int threads = setup.options.threads > 0 ? setup.options.threads : omp_get_max_threads();
    for (int i = 0; i < threads; ++i) scratch_.emplace_back(length_, transform_->work_bytes());
  }

  void run(const std::byte* samples, std::size_t rows, const Output& output,
           Stream /*stream*/) override {
    const std::size_t integrate = setup_.options.integrate;
    if (integrate > max_group && rows < scratch_.size()) {
      for (std::size_t row = 0; row < rows; ++row) {
        add_in_parallel({samples, row * integrate}, integrate, long_row_.data());
        finish_totals(long_row_.data(), setup_.slice(output, row, 1));
      }
      return;
    }
    share(rows, integrate, [&](Scratch& scratch, std::size_t first, std::size_t end) {
      for (std::size_t row = first; row < end; ++row) {
        compute_row(scratch, {samples, row * integrate}, setup_.slice(output, row, 1));
      }
    });
  }

  void sweep(const std::byte* samples, std::size_t rows, const Drift& drift, const Screen& screen,
             const Output& output, Stream /*stream*/) override {
    const std::size_t integrate = setup_.options.integrate;
    const Drift* turning = drift.first == 0 && drift.rates == 1 ? nullptr : &drift;
    share(rows * drift.rates, integrate, [&](Scratch& scratch, std::size_t first, std::size_t end) {
      const float* spread = nullptr;
      for (auto item = static_cast<unsigned>(first); item < end; ++item) {
        const unsigned row = drift.rates == 1 ? item : item / drift.rates;
        const Cursor from{samples, drift.place_of(row) * integrate, turning,
                          item - row * drift.rates};
        if (screen.weights == nullptr) {
          compute_row(scratch, from, setup_.slice(output, item, 1));
          continue;
        }
        const float* cells = screen.weights_of(item);
        if (cells != std::exchange(spread, cells))
          spread_weights(cells, screen.shift, scratch.weights.get());
        const float* power =
            compute_row(scratch, from, setup_.slice({.spectra = output.spectra}, item, 1));
        output.spikes[item] = steps_.screen(screen, power, scratch.weights.get(), setup_.bins);
      }
    });
  }

  void add(const std::byte* samples, std::size_t transforms, double* totals,
           Stream /*stream*/) override {
    add_in_parallel({samples}, transforms, totals);
  }

  void finish(double* totals, const Output& output, Stream /*stream*/) override {
    finish_totals(totals, output);
  }

  double* open_row() override {
    open_row_.resize(length_);
    return open_row_.data();
  }

  void wait(Stream /*stream*/) override {}

 private:
  /// Calls `body` for even shares of `count` items, and returns how many scratches that used.
  template <typename Body>
  std::size_t share(std::size_t count, std::size_t transforms_each, const Body& body) {
    constexpr std::size_t samples_worth_a_thread = 16384;
    const std::size_t worth = count * transforms_each * length_ / samples_worth_a_thread + 1;
    const std::size_t shares = std::min({scratch_.size(), count, worth});
    // The team keeps its size: OpenMP ends the threads that a smaller one leaves out.
#pragma omp parallel for schedule(static) num_threads(scratch_.size()) if (shares > 1)
    for (std::size_t i = 0; i < shares; ++i) {
      body(scratch_[i], count * i / shares, count * (i + 1) / shares);
    }
    return shares;
  }

  /// One transform's samples as complex floats: where they are if that is possible.
  const float* prepare(Scratch& scratch, Cursor at) const {
    const std::byte* samples = at.samples + at.transform * hop_bytes_;
    Chirp chirp{};
    if (at.drift != nullptr) {
      const std::size_t turned =
          at.drift->restarts ? at.transform % setup_.options.integrate : at.transform;
      chirp = chirp_at(*at.drift, at.rate, setup_.simultaneous ? 0 : turned * setup_.hop);
    }
    const bool turns = chirp.quadratic != 0 || chirp.linear != 0;
    if (setup_.layout.format == Format::cf32 && !setup_.layout.swap_iq && !turns)
      return reinterpret_cast<const float*>(samples);
    steps_.unpack(setup_.layout, length_, samples, scratch.unpacked.get());
    if (turns) steps_.dechirp(chirp, length_, scratch.unpacked.get());
    return scratch.unpacked.get();
  }

  void sum_group(Scratch& scratch, Cursor from, std::size_t transforms, float* power) const {
    for (std::size_t i = 0; i < transforms; ++i) {
      transform_->power(prepare(scratch, from + i), scratch.work.get(), power, i > 0);
    }
  }

  void sum_totals(Scratch& scratch, Cursor from, std::size_t transforms) const {
    std::fill_n(scratch.totals.get(), length_, 0);
    for (std::size_t done = 0; done < transforms; done += max_group) {
      sum_group(scratch, from + done, std::min(max_group, transforms - done), scratch.power.get());
      for (std::size_t k = 0; k < length_; ++k) scratch.totals[k] += scratch.power[k];
    }
  }

  void spread_weights(const float* cells, unsigned shift, float* weights) const {
    const float* searched = setup_.searched.data();
    for (std::size_t first = 0; first < setup_.bins; first += std::size_t{1} << shift) {
      const float weight = cells[first >> shift];
      const std::size_t end = std::min(first + (std::size_t{1} << shift), setup_.bins);
#pragma omp simd
      for (std::size_t bin = first; bin < end; ++bin) weights[bin] = weight * searched[bin];
    }
  }

  /// Returns the row's summed power.
  const float* compute_row(Scratch& scratch, Cursor from, const Output& row) const {
    const std::size_t integrate = setup_.options.integrate;
    if (power_is_spectrum_ && !row.spectra.empty()) {
      sum_group(scratch, from, 1, row.spectra.data());
      report(row.spectra.data(), {.spikes = row.spikes});
      return row.spectra.data();
    }
    if (integrate <= max_group) {
      sum_group(scratch, from, integrate, scratch.power.get());
    } else {
      sum_totals(scratch, from, integrate);
      std::copy_n(scratch.totals.get(), length_, scratch.power.get());
    }
    report(scratch.power.get(), row);
    return scratch.power.get();
  }

  void report(const float* power, const Output& row) const {
    if (!row.spectra.empty()) steps_.write(setup_, power, row.spectra.data());
    if (!row.spikes.empty()) steps_.search(setup_, power, row.spikes.data());
  }

  void add_in_parallel(Cursor from, std::size_t transforms, double* totals) {
    const std::size_t groups = (transforms + max_group - 1) / max_group;
    const std::size_t used =
        share(groups, max_group, [&](Scratch& scratch, std::size_t first, std::size_t end) {
          sum_totals(scratch, from + first * max_group,
                     std::min(end * max_group, transforms) - first * max_group);
        });
    for (std::size_t i = 0; i < used; ++i) {
      for (std::size_t k = 0; k < length_; ++k) totals[k] += scratch_[i].totals[k];
    }
  }

  void finish_totals(double* totals, const Output& row) {
    float* power = scratch_[0].power.get();
    std::copy_n(totals, length_, power);
    std::fill_n(totals, length_, 0);
    report(power, row);
  }

  const Setup& setup_;
  std::size_t length_;
  std::size_t hop_bytes_;
  bool power_is_spectrum_ = setup_.options.integrate == 1 && setup_.options.scale == Scale::raw &&
                            !is_real(setup_.options.format) && !setup_.options.shift &&
                            !setup_.options.decibels;
  RowSteps steps_ = row_steps();
  std::unique_ptr<CpuTransform> transform_;
  std::vector<Scratch> scratch_;
  std::vector<double> open_row_;
  std::vector<double> long_row_;  // A row of `run` on which all threads work together.
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Engine> make_cpu_engine(const Setup& setup) {
  return std::make_unique<cpu::CpuEngine>(setup);
}

}  // namespace gpudyno::spectrum
