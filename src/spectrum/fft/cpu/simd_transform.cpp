// The CPU's fused transform. With V lanes, a length N is V interleaved columns of N / V samples.
// The columns are transformed side by side, in place and depth first, with real and imaginary parts
// in separate vectors. A last pass turns V x V squares over, combines the columns and takes power.
#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

#include "spectrum/fft/cpu/targets.hpp"
#include "spectrum/fft/cpu/transform.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spectrum/fft/cpu/simd_transform.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::spectrum::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;

/// `index` with its bits in reverse order, among `count` indices.
constexpr size_t reversed(size_t index, size_t count) {
  size_t result = 0;
  for (; count > 1; count /= 2, index /= 2) result = 2 * result + index % 2;
  return result;
}

std::complex<float> root(size_t numerator, size_t denominator) {
  const double turns = static_cast<double>(numerator) / static_cast<double>(denominator);
  return std::complex<float>(std::polar(1.0, -2 * std::numbers::pi * turns));
}

template <size_t V>
class SimdTransform final : public CpuTransform {
  using LaneTag = hn::CappedTag<float, V>;
  using LaneVector = hn::Vec<LaneTag>;
  struct Complex {
    LaneVector re, im;
  };
  static constexpr LaneTag tag{};
  static constexpr size_t item = 2 * V;  // Floats in a Complex.

 public:
  explicit SimdTransform(const Setup& setup)
      : height_(setup.options.length / V),
        window_(setup.window.empty() ? nullptr : setup.window.data()),
        roots_(height_ / 2),
        square_starts_(height_ / V),
        square_roots_(hwy::AllocateAligned<float>(setup.options.length)) {
    if (!square_roots_) throw std::bad_alloc();
    for (size_t block = 0; block < roots_.size(); ++block) {
      roots_[block] = root(reversed(block, height_ / 2), height_);
    }
    for (size_t square = 0; square < square_starts_.size(); ++square) {
      square_starts_[square] = static_cast<std::uint32_t>(reversed(square, height_ / V));
    }
    for (size_t bin = 0; bin < height_; ++bin) {
      for (size_t slot = 0; slot < V / 2; ++slot) {
        const size_t blocks = std::bit_floor(2 * slot | 1);
        const size_t turn = bin + height_ * reversed(2 * slot % blocks, blocks);
        const std::complex<float> value = root(turn, 2 * blocks * height_);
        float* to = &square_roots_[(bin / V * (V / 2) + slot) * item + bin % V];
        to[0] = value.real();
        to[V] = value.imag();
      }
    }
  }

  [[nodiscard]] size_t work_bytes() const override { return height_ * item * sizeof(float); }

  void power(const float* samples, std::byte* work, float* power, bool add) const override {
    run<false>(samples, work, power, add);
  }

  void values(const float* samples, std::byte* work, float* values) const override {
    run<true>(samples, work, values, false);
  }

 private:
  template <bool Values>
  void run(const float* samples, std::byte* work, float* out, bool add) const {
    auto* columns = reinterpret_cast<float*>(work);
    if (std::countr_zero(height_) % 2 == 0) {
      transform_columns<4>(samples, columns);
    } else {
      transform_columns<8>(samples, columns);
    }
    combine_columns<Values>(columns, out, add, samples + std::max<size_t>(height_ * item, 1024));
  }

  static HWY_INLINE Complex load(const float* from) {
    return {hn::Load(tag, from), hn::Load(tag, from + V)};
  }

  static HWY_INLINE void store(const Complex& value, float* to) {
    hn::Store(value.re, tag, to);
    hn::Store(value.im, tag, to + V);
  }

  /// a, b = a + w b, a - w b, with w turned by -i if `turned`, and taken as 1 if `unit`.
  static HWY_INLINE void butterfly(Complex& a, Complex& b, const Complex& w, bool turned,
                                   bool unit) {
    const Complex x = a;
    const Complex y = b;
    if (unit) {
      a = turned ? Complex{x.re + y.im, x.im - y.re} : Complex{x.re + y.re, x.im + y.im};
      b = turned ? Complex{x.re - y.im, x.im + y.re} : Complex{x.re - y.re, x.im - y.im};
      return;
    }
    if (turned) {
      a.re = hn::MulAdd(w.im, y.re, hn::MulAdd(w.re, y.im, x.re));
      a.im = hn::MulAdd(w.im, y.im, hn::NegMulAdd(w.re, y.re, x.im));
    } else {
      a.re = hn::NegMulAdd(w.im, y.im, hn::MulAdd(w.re, y.re, x.re));
      a.im = hn::MulAdd(w.im, y.re, hn::MulAdd(w.re, y.im, x.im));
    }
    const LaneVector two = hn::Set(tag, 2);
    b = {hn::MulSub(two, x.re, a.re), hn::MulSub(two, x.im, a.im)};
  }

  /// log2(Radix) stages, from natural to bit-reversed order. Blocks 2j and 2j + 1 of a stage share
  /// a twiddle but for a quarter turn. In the `First` pass the first two blocks need none.
  template <size_t Radix, bool First, size_t Blocks = 1>
  static HWY_INLINE void butterflies(Complex* x, const Complex* twiddles) {
    if constexpr (Blocks < Radix) {
      constexpr size_t half = Radix / Blocks / 2;
#pragma GCC unroll 8
      for (size_t i = 0; i < Radix / 2; ++i) {
        const size_t block = i / half;
        butterfly(x[i + block * half], x[i + block * half + half], twiddles[(Blocks + block) / 2],
                  block % 2 == 1, First && block < 2);
      }
      butterflies<Radix, First, 2 * Blocks>(x, twiddles);
    }
  }

  [[nodiscard]] HWY_INLINE Complex broadcast_root(size_t block) const {
    return {hn::Set(tag, roots_[block].real()), hn::Set(tag, roots_[block].imag())};
  }

  template <size_t Radix>
  void transform_columns(const float* samples, float* columns) const {
    const size_t part = height_ / Radix;
    const float* window = window_;
    Complex twiddles[4] = {};
    if constexpr (Radix == 8) twiddles[3] = broadcast_root(2);
    for (size_t row = 0; row < part; ++row) {
      Complex x[Radix];
#pragma GCC unroll 8
      for (size_t i = 0; i < Radix; ++i) {
        hn::LoadInterleaved2(tag, samples + (row + i * part) * item, x[i].re, x[i].im);
        if (window == nullptr) continue;
        const LaneVector weight = hn::LoadU(tag, window + (row + i * part) * V);
        x[i] = {x[i].re * weight, x[i].im * weight};
      }
      butterflies<Radix, true>(x, twiddles);
#pragma GCC unroll 8
      for (size_t i = 0; i < Radix; ++i) store(x[i], columns + (row + i * part) * item);
    }
    split_blocks(columns, 0, Radix, part);
  }

  /// Finishes `count` blocks of `size` rows, from block `first` on.
  void split_blocks(float* columns, size_t first, size_t count, size_t size) const {
    constexpr size_t cached_rows = 16384 / (item * sizeof(float));
    for (; size > 1; first *= 4, count *= 4, size /= 4) {
      if (count > 1 && count * size > cached_rows) {
        for (size_t i = 0; i < count; ++i) split_blocks(columns, first + i, 1, size);
        return;
      }
      const size_t step = size / 4 * item;
      for (size_t block = first; block < first + count; ++block) {
        const Complex twiddles[2] = {broadcast_root(block), broadcast_root(2 * block)};
        float* row = columns + block * size * item;
        for (const float* end = row + step; row != end; row += item) {
          Complex x[4] = {load(row), load(row + step), load(row + 2 * step), load(row + 3 * step)};
          butterflies<4, false>(x, twiddles);
#pragma GCC unroll 4
          for (size_t i = 0; i < 4; ++i) store(x[i], row + i * step);
        }
      }
    }
  }

  /// Transposes the square whose row i is at `from + reversed(i) * step`.
  static HWY_INLINE void load_transposed(const float* from, size_t step, LaneVector* out) {
#pragma GCC unroll 8
    for (size_t i = 0; i < V; ++i) out[i] = hn::Load(tag, from + reversed(i, V) * step);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 2
    for (size_t i = 0; i + 4 <= V; i += 4) {  // Interleaving stays within groups of four lanes.
      const LaneVector a = hn::InterleaveLower(tag, out[i], out[i + 2]);
      const LaneVector b = hn::InterleaveLower(tag, out[i + 1], out[i + 3]);
      const LaneVector c = hn::InterleaveUpper(tag, out[i], out[i + 2]);
      const LaneVector d = hn::InterleaveUpper(tag, out[i + 1], out[i + 3]);
      out[i] = hn::InterleaveLower(tag, a, b);
      out[i + 1] = hn::InterleaveUpper(tag, a, b);
      out[i + 2] = hn::InterleaveLower(tag, c, d);
      out[i + 3] = hn::InterleaveUpper(tag, c, d);
    }
    if constexpr (V == 8) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        const LaneVector low = hn::ConcatLowerLower(tag, out[i + 4], out[i]);
        out[i + 4] = hn::ConcatUpperUpper(tag, out[i + 4], out[i]);
        out[i] = low;
      }
    }
#endif
  }

  /// Meanwhile fetches `upcoming`, the likely samples of a later transform, into the cache.
  template <bool Values>
  void combine_columns(const float* columns, float* out, bool add, const float* upcoming) const {
    const size_t height = height_;
    const size_t squares = height / V;
    const float* roots = square_roots_.get();
    for (size_t square = 0; square < squares; ++square) {
      const float* from = columns + square_starts_[square] * item;
      LaneVector re[V];
      LaneVector im[V];
      load_transposed(from, squares * item, re);
      load_transposed(from + V, squares * item, im);
      Complex x[V];
      Complex twiddles[(V + 1) / 2];
#pragma GCC unroll 8
      for (size_t i = 0; i < V; ++i) {
        x[i] = {re[i], im[i]};
        if (i < V / 2) twiddles[i] = load(roots + (square * (V / 2) + i) * item);
        hwy::Prefetch(upcoming + (square * V + i) * item);
      }
      butterflies<V, false>(x, twiddles);
#pragma GCC unroll 8
      for (size_t i = 0; i < V; ++i) {
        const size_t bin = square * V + reversed(i, V) * height;
        if constexpr (Values) {
          hn::StoreInterleaved2(x[i].re, x[i].im, tag, out + 2 * bin);
        } else {
          const LaneVector value = hn::MulAdd(x[i].re, x[i].re, x[i].im * x[i].im);
          hn::StoreU(add ? value + hn::LoadU(tag, out + bin) : value, tag, out + bin);
        }
      }
    }
  }

  size_t height_;
  const float* window_;
  std::vector<std::complex<float>> roots_;    // A block's twiddle, the same at every depth.
  std::vector<std::uint32_t> square_starts_;  // Where the column transforms leave a square.
  hwy::AlignedFreeUniquePtr<float[]> square_roots_;
};

CpuTransform* new_transform(const Setup& setup) {
  constexpr size_t widest = hn::MaxLanes(hn::CappedTag<float, 8>());
  if constexpr (widest >= 8) {
    if (setup.options.length >= 64) return new SimdTransform<widest>(setup);
  }
  if (setup.options.length >= 16) return new SimdTransform<HWY_MIN(widest, 4)>(setup);
  return new SimdTransform<1>(setup);
}

}  // namespace
}  // namespace gpudyno::spectrum::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno::spectrum::cpu {

HWY_EXPORT(new_transform);

std::unique_ptr<CpuTransform> make_simd_transform(const Setup& setup) {
  return std::unique_ptr<CpuTransform>(HWY_DYNAMIC_DISPATCH(new_transform)(setup));
}

}  // namespace gpudyno::spectrum::cpu
#endif
