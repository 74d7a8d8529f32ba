#include "spectrum/fft/cpu/row_steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "spectrum/fft/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spectrum/fft/cpu/row_steps.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpudyno::spectrum::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;

template <typename Part>
void unpack_parts(SampleLayout layout, size_t length, const std::byte* samples,
                  float* HWY_RESTRICT out) {
  const Part* HWY_RESTRICT parts = reinterpret_cast<const Part*>(samples);
  constexpr float middle = std::is_unsigned_v<Part> ? 127.5F : 0;
  if (is_real(layout.format)) {  // NOLINT(bugprone-branch-clone): it does not see under omp simd
#pragma omp simd
    for (size_t n = 0; n < length; ++n) {
      out[2 * n] = static_cast<float>(parts[n]) - middle;
      out[2 * n + 1] = 0;
    }
  } else if (layout.swap_iq) {
#pragma omp simd
    for (size_t n = 0; n < length; ++n) {
      out[2 * n] = static_cast<float>(parts[2 * n + 1]) - middle;
      out[2 * n + 1] = static_cast<float>(parts[2 * n]) - middle;
    }
  } else {
#pragma omp simd
    for (size_t n = 0; n < 2 * length; ++n) out[n] = static_cast<float>(parts[n]) - middle;
  }
}

void unpack(SampleLayout layout, size_t count, const std::byte* samples, float* out) {
  const Format format = layout.format;
  if (format == Format::cu8 || format == Format::ru8) {
    unpack_parts<std::uint8_t>(layout, count, samples, out);
  } else if (format == Format::cs8 || format == Format::rs8) {
    unpack_parts<std::int8_t>(layout, count, samples, out);
  } else if (format == Format::cs16 || format == Format::rs16) {
    unpack_parts<std::int16_t>(layout, count, samples, out);
  } else {
    unpack_parts<float>(layout, count, samples, out);
  }
}

// sin(pi x / 2) / x and cos(pi x / 2) as polynomials in x^2, within 10^-7 for x from -1 to 1.
constexpr std::array<float, 5> sine_terms{1.57079625F, -0.645963371F, 0.0796884745F,
                                          -0.00467221951F, 0.000150816733F};
constexpr std::array<float, 5> cosine_terms{0.99999994F, -1.23369825F, 0.253650725F, -0.0208105724F,
                                            0.000858162588F};

void dechirp(Chirp chirp, size_t count, float* samples) {
  const hn::ScalableTag<float> tag;
  const hn::ScalableTag<std::uint32_t> whole;
  const hn::ScalableTag<std::int32_t> with_sign;
  const auto series = [&](auto square, const std::array<float, 5>& terms) {
    auto sum = hn::Set(tag, terms[4]);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) sum = hn::MulAdd(sum, square, hn::Set(tag, terms[3 - i]));
    return sum;
  };
  constexpr std::uint32_t half = dechirp_stretch / 2;
  for (size_t first = 0; first < count; first += dechirp_stretch) {
    const NearbyTurns near = turns_near(chirp, first + half, 1);
    for (std::uint32_t n = 0; n < dechirp_stretch && first + n < count; n += hn::Lanes(tag)) {
      const auto i = hn::Iota(whole, n - half);
      const auto turns = hn::Set(whole, near.at) +
                         i * (hn::Set(whole, near.slope) + i * hn::Set(whole, near.curve));
      // The nearest half turn is a change of sign. The rest, within a quarter turn, suits a series.
      const auto sign =
          hn::BitCast(tag, hn::And(turns + hn::Set(whole, 1U << 30), hn::Set(whole, 1U << 31)));
      const auto x =
          hn::ConvertTo(tag, hn::BitCast(with_sign, turns + turns)) * hn::Set(tag, 0x1p-31F);
      const auto sine = hn::Xor(sign, x * series(x * x, sine_terms));
      const auto cosine = hn::Xor(sign, series(x * x, cosine_terms));
      float* at = samples + 2 * (first + n);
      auto re = hn::Zero(tag);
      auto im = hn::Zero(tag);
      hn::LoadInterleaved2(tag, at, re, im);
      hn::StoreInterleaved2(hn::NegMulAdd(im, sine, re * cosine), hn::MulAdd(im, cosine, re * sine),
                            tag, at);
    }
  }
}

void scale(const float* from, size_t count, float gain, float* to) {
#pragma omp simd
  for (size_t k = 0; k < count; ++k) to[k] = from[k] * gain;
}

void to_decibels(float* values, size_t count) {
  const hn::ScalableTag<float> tag;
  const auto least = hn::Set(tag, std::numeric_limits<float>::min());
  const auto most = hn::Set(tag, std::numeric_limits<float>::max());
  const size_t lanes = hn::Lanes(tag);
  for (size_t start = 0; start < count; start += lanes) {
    if (start + lanes <= count) {
      // Highway's logarithm is only for ordinary numbers: not zero, infinity or NaN.
      const auto power = hn::LoadU(tag, values + start);
      if (hn::AllTrue(tag, hn::And(power >= least, power <= most))) {
        hn::StoreU(hn::Set(tag, 10) * hn::Log10(tag, power), tag, values + start);
        continue;
      }
    }
    for (size_t k = start; k < std::min(start + lanes, count); ++k)
      values[k] = 10 * std::log10(values[k]);
  }
}

void write(const Setup& setup, const float* power, float* spectrum) {
  const size_t length = setup.options.length;
  const size_t moved = setup.options.shift ? length / 2 : 0;
  scale(power, setup.bins - moved, setup.interior_gain, spectrum + moved);
  scale(power + length - moved, moved, setup.interior_gain, spectrum);
  if (is_real(setup.options.format)) {
    spectrum[0] = power[0] * setup.gain;
    if (length % 2 == 0) spectrum[length / 2] = power[length / 2] * setup.gain;
  }
  if (setup.options.decibels) to_decibels(spectrum, setup.bins);
}

/// The strongest bins so far, in order.
struct Leaders {
  Spike* slots;
  size_t count;

  [[nodiscard]] float weakest() const { return slots[count - 1].power; }

  void offer(size_t bin, float power) const {
    if (!(power > weakest())) return;
    size_t place = count - 1;
    for (; place > 0 && power > slots[place - 1].power; --place) slots[place] = slots[place - 1];
    slots[place] = {static_cast<std::uint32_t>(bin), power};
  }
};

struct RowSummary {
  double sum = 0;
  float largest = 0;  // Among the searched bins.
};

RowSummary summarize(const float* power, const float* searched, size_t length) {
  constexpr size_t stretch = 512;  // Short enough to add up in single precision.
  const hn::ScalableTag<float> tag;
  const size_t lanes = hn::Lanes(tag);
  const size_t whole = length - length % (2 * lanes);
  RowSummary row;
  auto largest = hn::Zero(tag);
  for (size_t start = 0; start < whole; start += stretch) {
    auto sum = hn::Zero(tag);
    for (size_t k = start; k < std::min(start + stretch, whole); k += 2 * lanes) {
      const auto a = hn::LoadU(tag, power + k);
      const auto b = hn::LoadU(tag, power + k + lanes);
      sum += a + b;
      largest = hn::Max(largest, hn::Max(a * hn::LoadU(tag, searched + k),
                                         b * hn::LoadU(tag, searched + k + lanes)));
    }
    row.sum += hn::GetLane(hn::SumOfLanes(tag, sum));
  }
  row.largest = hn::GetLane(hn::MaxOfLanes(tag, largest));
  for (size_t k = whole; k < length; ++k) {
    row.sum += power[k];
    row.largest = std::max(row.largest, power[k] * searched[k]);
  }
  return row;
}

void search(const Setup& setup, const float* power, Spike* spikes) {
  const size_t length = setup.options.length;
  const Leaders leaders{spikes, setup.options.spikes_per_row};
  const float* searched = setup.searched.data();
  const RowSummary row = summarize(power, searched, length);
  const bool spoiled = !(row.sum <= std::numeric_limits<float>::max());
  std::fill_n(spikes, leaders.count, Spike{0, spoiled ? std::nanf("") : 0});
  const double per_mean = static_cast<double>(length) / row.sum;
  const auto ratio = [&](float value) { return static_cast<float>(value * per_mean); };
  if (spoiled || !(ratio(row.largest) > setup.threshold)) return;

  // Whole vectors of bins that cannot take a slot are skipped.
  const hn::ScalableTag<float> tag;
  const size_t lanes = hn::Lanes(tag);
  const float least = leaders.count == 1 ? row.largest : 0;
  for (size_t start = 0; start < length; start += lanes) {
    const auto bar = hn::Set(tag, std::max(least, leaders.weakest()));
    if (start + lanes <= length && hn::AllFalse(tag, hn::LoadU(tag, power + start) >= bar))
      continue;
    for (size_t k = start; k < std::min(start + lanes, length); ++k) {
      leaders.offer(k, power[k] * searched[k]);
    }
  }
  for (Spike& spike : std::span(spikes, leaders.count)) {
    spike.power = ratio(spike.power);
    if (!(spike.power > setup.threshold)) spike = {};
  }
}

/// Without the second best and the best's bin.
Peaks weigh_row(const float* power, const float* weights, size_t bins) {
  constexpr size_t stretch = 1024;
  const hn::ScalableTag<float> tag;
  const hn::ScalableTag<std::uint32_t> word;
  const size_t lanes = hn::Lanes(tag);
  const size_t whole = bins - bins % (2 * lanes);
  double sum = 0;
  std::uint64_t logs = 0;
  auto largest = hn::Zero(tag);
  for (size_t start = 0; start < whole; start += stretch) {
    auto some_sum = hn::Zero(tag);
    auto some_logs = hn::Zero(word);
    for (size_t k = start; k < std::min(start + stretch, whole); k += 2 * lanes) {
      const auto a = hn::LoadU(tag, power + k) * hn::LoadU(tag, weights + k);
      const auto b = hn::LoadU(tag, power + k + lanes) * hn::LoadU(tag, weights + k + lanes);
      some_sum += a + b;
      some_logs += hn::ShiftRight<log_shift>(hn::BitCast(word, a) + hn::BitCast(word, b));
      largest = hn::Max(largest, hn::Max(a, b));
    }
    sum += hn::GetLane(hn::SumOfLanes(tag, some_sum));
    logs += hn::GetLane(hn::SumOfLanes(word, some_logs));
  }
  float best = hn::GetLane(hn::MaxOfLanes(tag, largest));
  for (size_t k = whole; k < bins; ++k) {
    const float value = power[k] * weights[k];
    sum += value;
    logs += bits_of_float(value) >> log_shift;
    best = std::max(best, value);
  }
  return {.best = best, .sum = static_cast<float>(sum), .logs = static_cast<float>(logs)};
}

Spike screen_row(const Screen& screen, const float* power, const float* weights, size_t bins) {
  Peaks peaks = weigh_row(power, weights, bins);
  const float bar = screen.bar * screen_level(peaks, screen);
  if (!(peaks.best > bar)) return screened(peaks, screen);
  const hn::ScalableTag<float> tag;
  const size_t lanes = hn::Lanes(tag);
  const auto take = [&](size_t bin) {
    const float value = power[bin] * weights[bin];
    if (value == peaks.best && peaks.bin == 0) {
      peaks.bin = static_cast<unsigned>(bin);
    } else {
      peaks.second = std::max(peaks.second, value);
    }
  };
  size_t start = 0;
  for (; start + lanes <= bins && peaks.second <= bar; start += lanes) {
    const auto over =
        hn::LoadU(tag, power + start) * hn::LoadU(tag, weights + start) > hn::Set(tag, bar);
    if (hn::AllFalse(tag, over)) continue;
    if (hn::CountTrue(tag, over) > 1) peaks.second = peaks.best;
    take(start + hn::FindFirstTrue(tag, over));
  }
  for (; start < bins && peaks.second <= bar; ++start) take(start);
  return screened(peaks, screen);
}

void fill_steps(RowSteps* steps) { *steps = {unpack, dechirp, write, search, screen_row}; }

}  // namespace
}  // namespace gpudyno::spectrum::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpudyno::spectrum::cpu {

HWY_EXPORT(fill_steps);

RowSteps row_steps() {
  RowSteps steps{};
  HWY_DYNAMIC_DISPATCH(fill_steps)(&steps);
  return steps;
}

}  // namespace gpudyno::spectrum::cpu
#endif
