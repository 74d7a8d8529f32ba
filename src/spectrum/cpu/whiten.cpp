#include "spectrum/cpu/whiten.hpp"

#include <algorithm>
#include <cmath>

#include "spectrum/cpu/row_steps.hpp"

namespace gpudyno::spectrum::cpu {

Whitener::Whitener(std::size_t chunk)
    : chunk_(chunk),
      band_(std::max<std::size_t>(chunk / 4, 1)),
      fft_(chunk),
      in_(fft_.room()),
      out_(fft_.room()),
      power_(chunk),
      sums_(chunk) {}

/// A band is the end of one aligned band and the beginning of the next. A running sum would
/// subtract, and lose a quiet band that follows a strong tone.
void Whitener::sum_bands() {
  for (std::size_t first = 0; first + band_ <= chunk_; first += band_) {
    double ending = 0;
    for (std::size_t i = band_; i-- > 0;) sums_[first + i] = ending += power_[first + i];
    double beginning = 0;
    for (std::size_t i = 1; i < band_ && first + band_ + i <= chunk_; ++i) {
      sums_[first + i] += beginning += power_[first + band_ + i - 1];
    }
  }
}

void Whitener::run(Layout layout, const std::byte* samples, float* out) {
  row_steps().unpack(layout, chunk_, samples, out);
  for (std::size_t n = 0; n < chunk_; ++n) {
    const bool finite = std::isfinite(out[2 * n]) && std::isfinite(out[2 * n + 1]);
    in_[n] = finite ? Wide(out[2 * n], out[2 * n + 1]) : 0;
  }
  fft_.run(in_.data(), out_.data());

  const std::size_t half = chunk_ / 2;
  const auto place = [&](std::size_t k) { return k + half - (k + half < chunk_ ? 0 : chunk_); };
  for (std::size_t k = 0; k < chunk_; ++k) {
    power_[place(k)] = out_[k].real() * out_[k].real() + out_[k].imag() * out_[k].imag();
  }
  sum_bands();
  const double scale = 2 * static_cast<double>(band_) / static_cast<double>(chunk_);
  for (std::size_t k = 0; k < chunk_; ++k) {
    const double sum = sums_[std::clamp(place(k) + 1, band_ / 2, chunk_ - band_ + band_ / 2) - band_ / 2];
    in_[k] = std::conj(out_[k]) * (sum > 0 ? std::sqrt(scale / sum) : 0);
  }

  fft_.run(in_.data(), out_.data());
  for (std::size_t n = 0; n < chunk_; ++n) {
    out[2 * n] = static_cast<float>(out_[n].real());
    out[2 * n + 1] = static_cast<float>(-out_[n].imag());
  }
}

std::vector<float> whiten_short(Layout layout, const std::byte* samples, std::size_t count) {
  std::vector<float> whitened(2 * count);
  Whitener(count).run(layout, samples, whitened.data());
  return whitened;
}

}  // namespace gpudyno::spectrum::cpu
