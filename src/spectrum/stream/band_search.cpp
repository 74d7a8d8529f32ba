#include "spectrum/stream/band_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/devices.hpp"
#include "spectrum/detect/noise_estimate.hpp"
#include "spectrum/detect/row_search.hpp"

namespace gpudyno::spectrum {

/// For one thread at a time.
class BandSearch::Searcher {
 public:
  explicit Searcher(const Options& options)
      : decibels_(options.decibels),
        setup_(for_local_detector(options)),
        device_(open_device(Spec{.id = "cpu", .threads = 1})),
        queue_(device_->make_queue()),
        kernels_(make_cpu_kernels(*device_)),
        noise_(setup_, *device_, *queue_, *kernels_),
        search_(setup_, noise_.law()) {}

  [[nodiscard]] std::size_t width() const { return setup_.bins; }

  /// The channel starts `offset` bins into the batch, and has its DC `dc` bins further on.
  void search(const RowBatch& rows, std::size_t offset, std::size_t dc, HitBatch& found) {
    powers_.resize(rows.count * width());
    for (std::size_t row = 0; row < rows.count; ++row) {
      const float* stored = &rows.spectra[row * rows.bins() + offset];
      std::rotate_copy(stored, stored + dc, stored + width(), &powers_[row * width()]);
    }
    if (decibels_) {
      for (float& power : powers_) power = std::pow(10.0F, power / 10);
    }
    noise_.from_powers(powers_.data(), 1, rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
      const std::span<const float> powers(&powers_[row * width()], width());
      const float total = std::reduce(powers.begin(), powers.end());
      if (!std::isfinite(total)) found.spoiled_rows.push_back(rows.first + row);
      if (!std::isfinite(total) || total <= 0) continue;
      for (const Spike& spike :
           search_.spikes(powers, {noise_.job().weights, noise_.job().variances}, 0)) {
        const std::size_t bin = rows.first_bin + offset + (spike.bin + dc) % width();
        found.hits.push_back({rows.first + row, static_cast<std::uint32_t>(bin), spike.power});
      }
    }
  }

 private:
  bool decibels_;
  Setup setup_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<SweepKernels> kernels_;
  NoiseEstimate noise_;
  RowSearch search_;
  std::vector<float> powers_;
};

BandSearch::BandSearch(const Axes& axes, const Options& options, std::vector<Band> excluded)
    : axes_(axes), options_(options), excluded_(std::move(excluded)) {
  options_.format = Format::cf32;
  options_.integrate = axes.terms;
  options_.threshold = options.threshold.value_or(default_threshold(axes.terms));
  chance_ = NoiseLaw(options_).chance();
}

BandSearch::~BandSearch() = default;

std::unique_ptr<BandSearch::Searcher> BandSearch::borrow(std::size_t width) {
  std::unique_lock lock(mutex_);
  const auto fitting = std::ranges::find(idle_, width, &Searcher::width);
  if (fitting != idle_.end()) {
    std::unique_ptr<Searcher> searcher = std::move(*fitting);
    idle_.erase(fitting);
    return searcher;
  }
  lock.unlock();
  Options options = options_;
  options.length = width;
  return std::make_unique<Searcher>(options);
}

HitBatch BandSearch::search(const RowBatch& rows) {
  HitBatch found{.row_count = rows.count};
  const bool coarse = axes_.band->coarse;
  const std::size_t width = coarse ? axes_.length : rows.bins();
  if (width < 2) return found;
  std::unique_ptr<Searcher> searcher = borrow(width);
  for (std::size_t offset = 0; offset < rows.bins(); offset += width)
    searcher->search(rows, offset, coarse ? width / 2 : 0, found);
  std::erase_if(found.hits, [&](const Hit& hit) {
    const double hz = axes_.frequency(hit.row, hit.bin);
    return std::ranges::any_of(excluded_,
                               [&](Band band) { return hz >= band.low && hz <= band.high; });
  });
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(searcher));
  return found;
}

}  // namespace gpudyno::spectrum
