#include "spectrum/reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "spectrum/setup.hpp"

namespace gpudyno::spectrum {
namespace {

using Exact = std::complex<double>;

double exact_part(Format format, const void* samples, std::size_t index) {
  switch (format) {
    case Format::cu8:
    case Format::ru8:
      return static_cast<const std::uint8_t*>(samples)[index] - 127.5;
    case Format::cs8:
    case Format::rs8:
      return static_cast<const std::int8_t*>(samples)[index];
    case Format::cs16:
    case Format::rs16:
      return static_cast<const std::int16_t*>(samples)[index];
    default:
      return static_cast<const float*>(samples)[index];
  }
}

Exact exact_sample(const Options& options, const void* samples, std::size_t index) {
  if (is_real(options.format)) return exact_part(options.format, samples, index);
  const double first = exact_part(options.format, samples, 2 * index);
  const double second = exact_part(options.format, samples, 2 * index + 1);
  return options.swap_iq ? Exact(second, first) : Exact(first, second);
}

/// Transforms in[0], in[stride], ...; roots[j] is exp(-2 pi i j / (length * stride)).
void exact_transform(const Exact* in, std::size_t length, std::size_t stride, const Exact* roots,
                     Exact* out) {
  if (length % 2 == 1) {
    for (std::size_t k = 0; k < length; ++k) {
      out[k] = in[0];
      for (std::size_t n = 1; n < length; ++n)
        out[k] += in[n * stride] * roots[k * n % length * stride];
    }
    return;
  }
  const std::size_t half = length / 2;
  exact_transform(in, half, 2 * stride, roots, out);
  exact_transform(in + stride, half, 2 * stride, roots, out + half);
  for (std::size_t k = 0; k < half; ++k) {
    const Exact odd = out[half + k] * roots[k * stride];
    out[half + k] = out[k] - odd;
    out[k] += odd;
  }
}

std::vector<double> exact_power(const Options& options, const void* samples,
                                const std::vector<double>& window) {
  const std::size_t length = options.length;
  std::vector<Exact> roots(length);
  for (std::size_t j = 0; j < length; ++j) {
    roots[j] = std::polar(
        1.0, -2 * std::numbers::pi * static_cast<double>(j) / static_cast<double>(length));
  }
  std::vector<Exact> in(length);
  std::vector<Exact> out(length);
  std::vector<double> power(length);
  for (std::size_t i = 0; i < options.integrate; ++i) {
    for (std::size_t n = 0; n < length; ++n) {
      in[n] = exact_sample(options, samples, i * (length - options.overlap) + n) * window[n];
    }
    exact_transform(in.data(), length, 1, roots.data(), out.data());
    for (std::size_t k = 0; k < length; ++k) {
      power[k] += std::norm(out[k]) / static_cast<double>(options.integrate);
    }
  }
  return power;
}

bool is_searched(const Options& options, std::size_t bin) {
  if (bin == 0 || (is_real(options.format) && bin >= options.length / 2)) return false;
  return std::ranges::none_of(options.exclude, [&](const BinRange& range) {
    return range.first <= bin && bin <= range.last;
  });
}

}  // namespace

ExactRow exact_row(const Options& options, const void* samples) {
  const std::size_t length = options.length;
  const bool real = is_real(options.format);
  const std::vector<double> window = window_values(options.window, length);
  const std::vector<double> power = exact_power(options, samples, window);

  double divisor = 1;
  if (options.scale == Scale::spectrum) {
    divisor = std::pow(std::reduce(window.begin(), window.end()), 2);
  } else if (options.scale == Scale::density) {
    divisor =
        options.sample_rate * std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  }
  const double mean = std::reduce(power.begin(), power.end()) / static_cast<double>(length);

  ExactRow row{std::vector<double>(real ? length / 2 + 1 : length), std::vector<double>(length)};
  for (std::size_t k = 0; k < row.spectrum.size(); ++k) {
    const bool mirrored = real && options.scale != Scale::raw && k != 0 && 2 * k != length;
    const double value = power[k] / divisor * (mirrored ? 2 : 1);
    const std::size_t place = options.shift && !real ? (k + length / 2) % length : k;
    row.spectrum[place] = options.decibels ? 10 * std::log10(value) : value;
    if (mean > 0 && is_searched(options, k)) row.ratios[k] = power[k] / mean;
  }
  return row;
}

double relative_error(std::span<const float> values, std::span<const double> exact) {
  double off = 0;
  double size = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    off += (values[i] - exact[i]) * (values[i] - exact[i]);
    size += exact[i] * exact[i];
  }
  return off == 0 ? 0 : std::sqrt(off / size);
}

}  // namespace gpudyno::spectrum
