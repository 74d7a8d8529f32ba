// What every back end derives from a plan's options.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gpudyno/spectrum.hpp"

namespace gpudyno::spectrum {

/// At most this many powers are added one after another in single precision.
inline constexpr std::size_t max_group = 32;

/// How samples lie in memory.
struct SampleLayout {
  Format format;
  bool swap_iq;
};

struct Setup {
  /// Throws Error for options that make no sense.
  explicit Setup(Options wanted);

  /// Whether our own transforms serve this length.
  [[nodiscard]] bool fused() const;
  /// Samples that so many successive transforms read.
  [[nodiscard]] std::size_t extent(std::size_t transforms) const {
    return transforms == 0 ? 0 : (transforms - 1) * hop + options.length;
  }
  /// Whole transforms in so many samples.
  [[nodiscard]] std::size_t transforms(std::size_t samples) const {
    return samples < options.length ? 0 : (samples - options.length) / hop + 1;
  }
  /// The part of `output` that holds `rows` rows from `first` on.
  [[nodiscard]] Output slice(const Output& output, std::size_t first, std::size_t rows) const;

  Options options;        ///< With the threshold filled in, and no flag that real samples ignore.
  SampleLayout layout{};  ///< That of the options, unless the samples have been whitened.
  bool resident = false;  ///< Every array is in the device's memory, so none needs staging.
  bool drifts = false;    ///< Each row is transformed at many rates, from samples in the cache.
  /// A row's transforms are of one time, such as two polarisations, and are de-chirped alike.
  bool simultaneous = false;
  std::size_t hop = 0;
  std::size_t bins = 0;
  float threshold = 0;
  std::vector<float> window;    ///< Empty for Window::none.
  std::vector<float> searched;  ///< For each of `length` bins: 1 if it can be a spike, else 0.
  float gain = 1;               ///< From a row's summed power to its scaled mean.
  float interior_gain = 1;      ///< The same for bins that stand for their mirror image too.
};

/// Options for rows that nobody sees: unscaled, in FFT order, with one slot for spikes.
Options for_raw_power(Options options);

/// These two throw an input Error.
void require_option(bool holds, const std::string& message);
void require_between(const std::string& name, std::size_t value, std::size_t low, std::size_t high);

/// N of "cuda:N" or of a UUID, and nothing for "cpu". Throws Error for any other device.
std::optional<int> gpu_ordinal(const std::string& device);

/// The level that the mean of so many powers of noise, each 1 on average, passes with that chance.
double noise_level(double terms, double chance);
/// Its inverse.
double noise_chance(double terms, double level);

std::vector<double> window_values(Window window, std::size_t length);

}  // namespace gpudyno::spectrum
