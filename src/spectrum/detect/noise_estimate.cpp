#include "spectrum/detect/noise_estimate.hpp"

#include <algorithm>
#include <cmath>

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t pilot_powers_at_once = std::size_t{1} << 22;

/// A pilot gives each cell 32 independent powers, and in short rows, whose filters' edges are only
/// a few cells wide, up to 128.
NoiseWindows windows_for(const Setup& setup, const NoiseLaw& law) {
  const double wanted = std::min(32768 / static_cast<double>(setup.options.length), 128.0);
  NoiseWindows windows{0};
  while (law.terms(windows.pilot_rows()) < wanted && windows.pilot_rows() < 4096 &&
         2 * windows.pilot_rows() * setup.bins <= pilot_powers_at_once)
    ++windows.log2_pilot;
  return windows;
}

}  // namespace

Options for_local_detector(Options options) {
  options = for_raw_power(std::move(options));
  const std::size_t lobe = std::min<std::size_t>(main_lobe(options.window), options.length / 4);
  if (lobe == 0) return options;
  options.exclude.push_back({0, lobe});
  options.exclude.push_back({options.length - lobe, options.length - 1});
  return options;
}

NoiseEstimate::NoiseEstimate(const Setup& setup, Device& device, Queue& queue,
                             SweepKernels& kernels)
    : setup_(&setup),
      queue_(&queue),
      kernels_(&kernels),
      law_(setup.options),
      searched_(device.allocate(setup.bins)),
      pilots_(device),
      cells_(device) {
  const std::vector<std::uint8_t> searched(setup.searched.begin(), setup.searched.end());
  queue.upload(searched_.span(), searched.data());
  queue.finish();

  const unsigned shift = cell_shift(setup.options.length);
  const int cells = static_cast<int>(((setup.bins - 1) >> shift) + 1);
  const int lobe = static_cast<int>(main_lobe(setup.options.window));
  job_ = {.searched = searched_.span().pointer<std::uint8_t>(),
          .bins = static_cast<unsigned>(setup.bins),
          .shift = shift,
          .cells = cells,
          // The transforms weigh the mirror image of real samples too, before they mask it.
          .pitch = static_cast<unsigned>(((setup.options.length - 1) >> shift) + 1),
          .real = is_real(setup.options.format),
          .reach = std::min({std::max(cells / 16, 4 + 3 * lobe), median_reach, (cells - 1) / 2}),
          .narrow = std::min((lobe >> shift) + 2, (cells - 1) / 2),
          .log_bias = static_cast<float>(law_.log_bias()),
          .bin_correlation = static_cast<float>(law_.bin_correlation()),
          // Its error then raises the threshold by about 0.1 dB.
          .enough = static_cast<float>(1 / (550 + 25 * law_.terms()))};

  const auto count = static_cast<double>(std::ranges::count(searched, 1));
  const float usual = law_.threshold(1.1 * law_.variance_of_mean(count) + 2 * job_.enough);
  screen_ = {.cells = job_.pitch,
             .shift = shift,
             .windows = windows_for(setup, law_),
             .per_bin = static_cast<float>(1 / std::max(count, 1.0)),
             .per_other_bin = static_cast<float>(1 / std::max(count - 1, 1.0)),
             .pilot_level = static_cast<float>(setup.options.integrate),
             // Bits are a logarithm only to within 4%.
             .from_geometric = static_cast<float>(1.04 * std::exp(law_.log_bias())),
             .bar = std::min(std::pow(law_.threshold(0), 0.97F), law_.threshold(0)),
             .clear = count < 8 ? INFINITY : std::max(3 * usual - 2, usual)};
}

std::size_t NoiseEstimate::most_windows() const {
  return std::max<std::size_t>(pilot_powers_at_once / (windows().pilot_rows() * setup_->bins), 1);
}

void NoiseEstimate::from_samples(Engine& engine, const std::byte* samples,
                                 std::uint64_t first_window, std::size_t windows,
                                 std::size_t rows) {
  const auto powers = pilots_.take<float>(windows * rows * setup_->bins);
  const Drift pilots{
      .rates = 1, .pilots = true, .windows = screen_.windows, .first_window = first_window};
  engine.sweep(samples, windows * rows, pilots, {}, {.spectra = powers}, queue_->native());
  from_powers(powers.data(), windows, rows);
  screen_.first_window = first_window;
}

void NoiseEstimate::from_powers(const float* powers, std::size_t windows, std::size_t rows) {
  job_.powers = powers;
  job_.windows = static_cast<unsigned>(windows);
  job_.rows = static_cast<unsigned>(rows);
  job_.log_variance = static_cast<float>(law_.log_variance() * static_cast<double>(rows) *
                                         law_.terms() / law_.terms(rows));
  const std::size_t each = windows * job_.pitch;
  job_.weights = cells_.take<float>(5 * each + windows).data();
  job_.variances = job_.weights + each;
  job_.logs = job_.variances + each;
  job_.counts = job_.logs + each;
  job_.cleaned = job_.counts + each;
  if (setup_->options.integrate > 1) job_.roughness = job_.cleaned + each;
  kernels_->estimate_noise(job_);
}

Screen NoiseEstimate::screen(std::uint64_t first_row, std::size_t rates) const {
  Screen made = screen_;
  made.weights = job_.weights;
  made.first_row = first_row;
  made.rates = static_cast<unsigned>(rates);
  return made;
}

}  // namespace gpudyno::spectrum
