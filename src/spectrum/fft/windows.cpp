#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <numbers>

#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {
namespace {

double cosine_sum(double position, std::initializer_list<double> weights) {
  double value = 0;
  int harmonic = 0;
  for (const double weight : weights) {
    value += weight * std::cos(std::numbers::pi * harmonic * (2 * position - 1));
    ++harmonic;
  }
  return value;
}

/// `position` runs from 0 up to, but not including, 1.
double window_at(Window window, double position) {
  constexpr double tukey_taper = 0.25;
  const double from_edge = std::min(position, 1 - position);
  switch (window) {
    case Window::none:
      break;
    case Window::hann:
      return cosine_sum(position, {0.5, 0.5});
    case Window::hamming:
      return cosine_sum(position, {0.54, 0.46});
    case Window::blackman:
      return cosine_sum(position, {0.42, 0.5, 0.08});
    case Window::blackmanharris:
      return cosine_sum(position, {0.35875, 0.48829, 0.14128, 0.01168});
    case Window::nuttall:
      return cosine_sum(position, {0.3635819, 0.4891775, 0.1365995, 0.0106411});
    case Window::flattop:
      return cosine_sum(position, {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368});
    case Window::bartlett:
      return 2 * from_edge;
    case Window::tukey:
      return cosine_sum(std::min(from_edge / tukey_taper, 0.5), {0.5, 0.5});
  }
  return 1;
}

}  // namespace

std::span<const std::string_view> window_names() {
  static constexpr std::array<std::string_view, 9> names = {"none",     "hann",           "hamming",
                                                            "blackman", "blackmanharris", "nuttall",
                                                            "flattop",  "bartlett",       "tukey"};
  return names;
}

std::vector<double> window_values(Window window, std::size_t length) {
  std::vector<double> values(length);
  for (std::size_t n = 0; n < length; ++n) {
    values[n] = window_at(window, static_cast<double>(n) / static_cast<double>(length));
  }
  return values;
}

}  // namespace gpudyno::spectrum
