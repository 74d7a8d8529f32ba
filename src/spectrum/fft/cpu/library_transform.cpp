#include <algorithm>
#include <bit>
#include <complex>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <vector>

#include "spectrum/fft/cpu/transform.hpp"

namespace gpudyno::spectrum::cpu {
namespace {

// KissFFT computes its twiddles in the working precision, so floats would miss our error bound.
using DoubleComplex = std::complex<double>;

bool has_small_factors(std::size_t length) {
  for (const std::size_t factor : {2U, 3U, 5U}) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

/// KissFFT takes quadratic time in a large prime factor. Such lengths become a convolution with a
/// chirp (Bluestein).
class LibraryTransform final : public CpuTransform {
 public:
  explicit LibraryTransform(const Setup& setup)
      : length_(setup.options.length),
        padded_(has_small_factors(length_) ? length_ : std::bit_ceil(2 * length_ - 1)),
        fft_(padded_, false),
        weights_(length_, 1) {
    std::ranges::copy(setup.window, weights_.begin());
    if (padded_ == length_) return;
    std::vector<DoubleComplex> chirp(padded_);
    turns_.resize(length_);
    for (std::size_t n = 0; n < length_; ++n) {
      const auto phase = static_cast<double>(n * n % (2 * length_)) / static_cast<double>(length_);
      const DoubleComplex turn = std::polar(1.0, std::numbers::pi * phase);
      weights_[n] *= turns_[n] = std::conj(turn);
      chirp[n] = chirp[(padded_ - n) % padded_] = turn / static_cast<double>(padded_);
    }
    chirp_spectrum_.resize(padded_);
    fft_.transform(chirp.data(), chirp_spectrum_.data());
  }

  [[nodiscard]] std::size_t work_bytes() const override {
    return 2 * padded_ * sizeof(DoubleComplex);
  }

  void power(const float* samples, std::byte* work, float* power, bool add) const override {
    const DoubleComplex* out = run(samples, work);
    for (std::size_t k = 0; k < length_; ++k) {
      power[k] = static_cast<float>(std::norm(out[k])) + (add ? power[k] : 0);
    }
  }

  void values(const float* samples, std::byte* work, float* values) const override {
    const DoubleComplex* out = run(samples, work);
    for (std::size_t k = 0; k < length_; ++k) {
      const DoubleComplex value = turns_.empty() ? out[k] : std::conj(out[k]) * turns_[k];
      values[2 * k] = static_cast<float>(value.real());
      values[2 * k + 1] = static_cast<float>(value.imag());
    }
  }

 private:
  /// A convolution still lacks its last conjugation and turn, which leave the power as it is.
  const DoubleComplex* run(const float* samples, std::byte* work) const {
    auto* in = reinterpret_cast<DoubleComplex*>(work);
    DoubleComplex* out = in + padded_;
    for (std::size_t n = 0; n < length_; ++n) {
      in[n] = DoubleComplex(samples[2 * n], samples[2 * n + 1]) * weights_[n];
    }
    std::fill(in + length_, in + padded_, 0);
    fft_.transform(in, out);
    if (padded_ != length_) {
      for (std::size_t k = 0; k < padded_; ++k) in[k] = std::conj(out[k] * chirp_spectrum_[k]);
      fft_.transform(in, out);
    }
    return out;
  }

  std::size_t length_;
  std::size_t padded_;
  kissfft<double> fft_;
  std::vector<DoubleComplex> weights_;
  std::vector<DoubleComplex> turns_;
  std::vector<DoubleComplex> chirp_spectrum_;
};

}  // namespace

std::unique_ptr<CpuTransform> make_library_transform(const Setup& setup) {
  return std::make_unique<LibraryTransform>(setup);
}

}  // namespace gpudyno::spectrum::cpu
