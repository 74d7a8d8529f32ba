#include "spectrum/fft/reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "spectrum/fft/setup.hpp"

namespace gpudyno::spectrum {
namespace {

using ExactComplex = std::complex<double>;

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

ExactComplex exact_sample(const Options& options, const void* samples, std::size_t index) {
  if (is_real(options.format)) return exact_part(options.format, samples, index);
  const double first = exact_part(options.format, samples, 2 * index);
  const double second = exact_part(options.format, samples, 2 * index + 1);
  return options.swap_iq ? ExactComplex(second, first) : ExactComplex(first, second);
}

/// Transforms in[0], in[stride], ...; roots[j] is exp(-2 pi i j / (length * stride)).
void exact_transform(const ExactComplex* in, std::size_t length, std::size_t stride,
                     const ExactComplex* roots, ExactComplex* out) {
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
    const ExactComplex odd = out[half + k] * roots[k * stride];
    out[half + k] = out[k] - odd;
    out[k] += odd;
  }
}

std::vector<ExactComplex> exact_roots(std::size_t length, double sign) {
  std::vector<ExactComplex> roots(length);
  for (std::size_t j = 0; j < length; ++j) {
    roots[j] = std::polar(
        1.0, sign * 2 * std::numbers::pi * static_cast<double>(j) / static_cast<double>(length));
  }
  return roots;
}

void whiten_exactly(std::vector<ExactComplex>& chunk) {
  const auto size = std::ssize(chunk);
  const auto band = std::max<std::ptrdiff_t>(size / 4, 1);
  const double root = std::sqrt(static_cast<double>(size));
  std::vector<ExactComplex> bins(size);
  exact_transform(chunk.data(), size, 1, exact_roots(size, -1).data(), bins.data());
  const auto at = [&](std::ptrdiff_t u) -> ExactComplex& {
    return bins[(u + size - size / 2) % size];
  };
  std::vector<long double> below(size + 1);
  for (std::ptrdiff_t u = 0; u < size; ++u) below[u + 1] = below[u] + std::norm(at(u) /= root);
  for (std::ptrdiff_t u = 0; u < size; ++u) {
    const auto start = std::clamp<std::ptrdiff_t>(u - band / 2 + 1, 0, size - band);
    const auto mean = static_cast<double>((below[start + band] - below[start]) / band);
    at(u) = mean > 0 ? at(u) / std::sqrt(mean / 2) / root : 0;
  }
  exact_transform(bins.data(), size, 1, exact_roots(size, 1).data(), chunk.data());
}

std::vector<double> exact_power(const Options& options, const void* samples,
                                const std::vector<double>& window) {
  const std::size_t length = options.length;
  const std::vector<ExactComplex> roots = exact_roots(length, -1);
  std::vector<ExactComplex> in(length);
  std::vector<ExactComplex> out(length);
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

ComplexFloats exact_whitened(const Options& options, const void* samples, std::size_t count) {
  ComplexFloats whitened(count);
  std::vector<ExactComplex> chunk(std::min<std::size_t>(count, 32768));
  for (std::size_t done = 0; done < count; done += chunk.size()) {
    const std::size_t first = std::min(done, count - chunk.size());
    for (std::size_t n = 0; n < chunk.size(); ++n) {
      chunk[n] = exact_sample(options, samples, first + n);
      if (!std::isfinite(std::abs(chunk[n]))) chunk[n] = 0;
    }
    whiten_exactly(chunk);
    for (std::size_t n = done - first; n < chunk.size(); ++n) whitened[first + n] = chunk[n];
  }
  return whitened;
}

ComplexFloats exact_dechirped(std::span<const std::complex<float>> samples, std::uint64_t first,
                              long double chirp) {
  ComplexFloats turned(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const long double turns = chirp / 2 * (first + i) * (first + i);
    const auto rest = static_cast<double>(turns - static_cast<std::int64_t>(turns));
    turned[i] = ExactComplex(samples[i]) * std::polar(1.0, -2 * std::numbers::pi * rest);
  }
  return turned;
}

ExactFolds::ExactFolds(std::size_t segment, std::size_t integrate, double threshold)
    : segment_(segment) {
  const int halvings = std::max(0, static_cast<int>(std::log2(segment)) - 4);
  for (std::size_t a = 3; a <= 5; ++a) {
    for (std::size_t q = segment * (a - 1) / (a + 1) + 1; q <= segment * (a - 1) / a; ++q) {
      Trial trial{a, static_cast<double>(q) / static_cast<double>(a - 1)};
      for (int k = 0; k <= halvings; ++k) {
        const double width = std::floor(std::ldexp(trial.period, -k));
        trial.thresholds.push_back(
            noise_level(static_cast<double>((a << k) * integrate), std::exp(-threshold) / width));
      }
      trials_.push_back(trial);
    }
  }
}

Hit ExactFolds::best(const float* powers, std::size_t pitch) const {
  std::vector<double> p(segment_);
  for (std::size_t i = 0; i < segment_; ++i) p[i] = powers[i * pitch];
  const double mean = std::reduce(p.begin(), p.end()) / static_cast<double>(segment_);
  Hit best;
  double best_score = 0;
  std::vector<double> f(segment_);
  for (const auto& [a, period, thresholds] : trials_) {
    auto m = static_cast<std::size_t>(period);
    std::fill_n(f.begin(), m, 0);
    for (std::size_t j = 0; j < a; ++j) {
      const auto start = static_cast<std::size_t>(std::lround(static_cast<double>(j) * period));
      for (std::size_t i = 0; i < m; ++i) f[i] += p[i + start];
    }
    for (std::size_t k = 0; k < thresholds.size(); ++k, m /= 2) {
      double largest = 0;
      for (std::size_t i = 0; i < m; ++i) largest = std::max(largest, f[i]);
      const double r = largest / (static_cast<double>(a << k) * mean);
      const double score = (r - 1) / (thresholds[k] - 1);
      if (score > best_score) {
        best_score = score;
        best = {.power = static_cast<float>(r - 1),
                .period_rows = period / (1 << k),
                .score = static_cast<float>(score)};
      }
      for (std::size_t i = 0; i < m / 2; ++i) f[i] += f[i + m - m / 2];
    }
  }
  return best;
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
