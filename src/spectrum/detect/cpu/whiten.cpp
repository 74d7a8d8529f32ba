#include "spectrum/detect/cpu/whiten.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "spectrum/fft/cpu/row_steps.hpp"

namespace gpudyno::spectrum::cpu {

Whitener::Whitener(std::size_t chunk)
    : chunk_(chunk),
      band_(std::max<std::size_t>(chunk / 4, 1)),
      transform_(make_transform(Setup({.length = chunk}))),
      work_(hwy::AllocateAligned<std::byte>(transform_->work_bytes())),
      power_(chunk),
      sums_(chunk) {
  if (!work_) throw std::bad_alloc();
}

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

/// The inverse is the forward transform between two conjugations.
void Whitener::run(SampleLayout layout, const std::byte* samples, float* out) {
  row_steps().unpack(layout, chunk_, samples, out);
  for (float* value = out; value < out + 2 * chunk_; value += 2) {
    if (!std::isfinite(value[0]) || !std::isfinite(value[1])) value[0] = value[1] = 0;
  }
  transform_->values(out, work_.get(), out);

  const std::size_t half = chunk_ / 2;
  const auto bin_at = [&](std::size_t place) {
    return out + 2 * (place < half ? place + chunk_ - half : place - half);
  };
  for (std::size_t place = 0; place < chunk_; ++place) {
    const float* value = bin_at(place);
    power_[place] = double{value[0]} * value[0] + double{value[1]} * value[1];
  }
  sum_bands();
  const double scale = 2 * static_cast<double>(band_) / static_cast<double>(chunk_);
  for (std::size_t place = 0; place < chunk_; ++place) {
    const double sum = sums_[std::min(std::max(place + 1, band_ / 2) - band_ / 2, chunk_ - band_)];
    const auto gain = static_cast<float>(sum > 0 ? std::sqrt(scale / sum) : 0);
    float* value = bin_at(place);
    value[0] *= gain;
    value[1] *= -gain;
  }

  transform_->values(out, work_.get(), out);
  for (std::size_t n = 0; n < chunk_; ++n) out[2 * n + 1] = -out[2 * n + 1];
}

std::vector<float> whiten_short(SampleLayout layout, const std::byte* samples, std::size_t count) {
  std::vector<float> whitened(2 * count);
  if (count > 1) Whitener(count).run(layout, samples, whitened.data());
  return whitened;
}

}  // namespace gpudyno::spectrum::cpu
