#include "spectrum/fft/setup.hpp"
#include "device/devices.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t max_integrate = 1'000'000'000;
constexpr int max_threads = 4096;

void validate(const Options& options) {
  require_between("the length", options.length, 2, max_length);
  require_between("the overlap", options.overlap, 0, options.length - 1);
  require_between("the number of transforms to integrate", options.integrate, 1, max_integrate);
  require_between("the number of spikes a row", options.spikes_per_row, 1, max_spikes_per_row);
  require_option(options.threads >= 0 && options.threads <= max_threads,
                 "the number of threads must be from 0 to " + std::to_string(max_threads));
  require_option(options.format <= Format::rf32 && options.window <= Window::tukey &&
                     options.scale <= Scale::density,
                 "unknown sample format, window or scale");
  const double threshold = options.threshold.value_or(0);
  require_option(std::isfinite(threshold) && threshold >= 0,
                 "the threshold must be a finite number, 0 or more");
  require_option(options.scale != Scale::density ||
                     (std::isfinite(options.sample_rate) && options.sample_rate > 0),
                 "the density scale needs a sample rate above 0");
  for (const BinRange& range : options.exclude) {
    require_between("the last excluded bin", range.last, 0, options.length - 1);
    require_between("the first excluded bin", range.first, 0, range.last);
  }
}

double scale_factor(const Options& options, const std::vector<double>& window) {
  if (options.scale == Scale::raw) return 1;
  if (options.scale == Scale::spectrum) {
    const double sum = std::reduce(window.begin(), window.end());
    return 1 / (sum * sum);
  }
  const double energy = std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  return 1 / (options.sample_rate * energy);
}

std::vector<float> searched_bins(const Options& options) {
  std::vector<float> searched(options.length, 0);
  const std::size_t end = is_real(options.format) ? options.length / 2 : options.length;
  std::fill(searched.data() + 1, searched.data() + end, 1.0F);
  for (const BinRange& range : options.exclude) {
    std::fill(searched.data() + range.first, searched.data() + range.last + 1, 0.0F);
  }
  return searched;
}

}  // namespace

Options for_raw_power(Options options) {
  options.scale = Scale::raw;
  options.decibels = options.shift = false;
  options.spikes_per_row = 1;
  return options;
}

void require_option(bool holds, const std::string& message) {
  if (!holds) throw Error(Error::Kind::input, message);
}

void require_between(const std::string& name, std::size_t value, std::size_t low,
                     std::size_t high) {
  require_option(low <= value && value <= high, name + " must be from " + std::to_string(low) +
                                                    " to " + std::to_string(high) + ", not " +
                                                    std::to_string(value));
}

std::optional<int> gpu_ordinal(const std::string& device) {
  const std::optional<DeviceId> id = DeviceId::try_parse(device);
  if (!id || id->backend == "opencl") {
    throw Error(id ? Error::Kind::unsupported : Error::Kind::input,
                "spectra are computed on cpu or cuda:N, not on '" + device + "'");
  }
  if (id->backend == "cpu") return std::nullopt;
  return id->backend.empty() ? device_ordinal(find_device(*id)) : id->ordinal;
}

double noise_level(double terms, double chance) {
  return boost::math::gamma_q_inv(terms, chance) / terms;
}

double noise_chance(double terms, double level) {
  return boost::math::gamma_q(terms, terms * level);
}

double default_threshold(std::size_t integrate) {
  constexpr double single = 22;
  require_between("the number of transforms to integrate", integrate, 1, max_integrate);
  return integrate == 1 ? single : noise_level(static_cast<double>(integrate), std::exp(-single));
}

Setup::Setup(Options wanted) : options(std::move(wanted)) {
  validate(options);
  const bool real = is_real(options.format);
  if (real) options.shift = options.swap_iq = false;
  if (!options.threshold) options.threshold = default_threshold(options.integrate);
  layout = {options.format, options.swap_iq};
  hop = options.length - options.overlap;
  bins = real ? options.length / 2 + 1 : options.length;
  threshold = static_cast<float>(std::min<double>(*options.threshold, max_length));
  searched = searched_bins(options);

  const std::vector<double> exact = window_values(options.window, options.length);
  if (options.window != Window::none) window.assign(exact.begin(), exact.end());
  gain = static_cast<float>(scale_factor(options, exact) / static_cast<double>(options.integrate));
  interior_gain = real && options.scale != Scale::raw ? 2 * gain : gain;
}

bool Setup::fused() const {
  return std::has_single_bit(options.length) && options.length >= 8 && options.length <= (1U << 20);
}

Output Setup::slice(const Output& output, std::size_t first, std::size_t rows) const {
  const auto cut = [&](auto all, std::size_t width) {
    return all.empty() ? all : all.subspan(first * width, rows * width);
  };
  return {cut(output.spectra, bins), cut(output.spikes, options.spikes_per_row)};
}

}  // namespace gpudyno::spectrum
