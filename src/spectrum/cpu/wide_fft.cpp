// KissFFT takes quadratic time in a large prime factor. Such lengths become a convolution with a
// chirp (Bluestein).
#include "spectrum/cpu/wide_fft.hpp"

#include <algorithm>
#include <bit>
#include <kissfft/kissfft.hh>
#include <numbers>

namespace gpudyno::spectrum::cpu {
namespace {

bool has_small_factors(std::size_t length) {
  for (const std::size_t factor : {2U, 3U, 5U}) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

}  // namespace

struct WideFft::Kiss : kissfft<double> {
  using kissfft::kissfft;
};

WideFft::WideFft(std::size_t length)
    : length_(length),
      padded_(has_small_factors(length) ? length : std::bit_ceil(2 * length - 1)),
      kiss_(std::make_shared<Kiss>(padded_, false)) {
  if (padded_ == length_) return;
  std::vector<Wide> chirp(padded_);
  turns_.resize(length_);
  for (std::size_t n = 0; n < length_; ++n) {
    const auto phase = static_cast<double>(n * n % (2 * length_)) / static_cast<double>(length_);
    turns_[n] = std::polar(1.0, -std::numbers::pi * phase);
    chirp[n] = chirp[(padded_ - n) % padded_] = std::conj(turns_[n]) / static_cast<double>(padded_);
  }
  chirp_spectrum_.resize(padded_);
  kiss_->transform(chirp.data(), chirp_spectrum_.data());
}

void WideFft::run(Wide* in, Wide* out) const {
  for (std::size_t n = 0; n < turns_.size(); ++n) in[n] *= turns_[n];
  std::fill(in + length_, in + padded_, 0);
  kiss_->transform(in, out);
  if (padded_ == length_) return;
  for (std::size_t k = 0; k < padded_; ++k) in[k] = std::conj(out[k] * chirp_spectrum_[k]);
  kiss_->transform(in, out);
  for (std::size_t k = 0; k < length_; ++k) out[k] = std::conj(out[k]) * turns_[k];
}

}  // namespace gpudyno::spectrum::cpu
