#include "spectrum/stream/clipping.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"

namespace gpudyno::spectrum {
namespace {

/// Nearly all samples pass through this alone, so it is written to become a few vector compares.
template <typename T>
bool any_outside(const T* values, std::size_t count, T low, T high) {
  if constexpr (std::is_integral_v<T>) {
    // Counted from just above `low`, what lies below it wraps round to the top.
    using Unsigned = std::make_unsigned_t<T>;
    const auto least = static_cast<Unsigned>(low + 1);
    Unsigned most = 0;
#pragma omp simd simdlen(64) reduction(max : most)
    for (std::size_t i = 0; i < count; ++i) {
      const auto above = static_cast<Unsigned>(values[i] - least);
      most = above > most ? above : most;
    }
    return most >= high - low - 1;
  } else {
    int outside = 0;
#pragma omp simd reduction(| : outside)
    for (std::size_t i = 0; i < count; ++i)
      outside |= (values[i] <= low ? 1 : 0) | (values[i] >= high ? 1 : 0);
    return outside != 0;
  }
}

}  // namespace

template <typename T>
void Clipping::count(const T* values, double lowest, double highest) {
  constexpr std::size_t run = 4096;
  const auto low = static_cast<T>(lowest);
  const auto high = static_cast<T>(highest);
  const auto near_low = static_cast<T>(lowest + 0.015 * (highest - lowest));
  const auto near_high = static_cast<T>(highest - 0.015 * (highest - lowest));
  for (std::size_t first = 0; first < values_; first += run) {
    const std::size_t end = std::min(first + run, values_);
    if (!any_outside(values + first, end - first, near_low, near_high)) continue;
    T least = values[first];
    T most = least;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (std::size_t i = first; i < end; ++i) {
      least = values[i] < least ? values[i] : least;
      most = values[i] > most ? values[i] : most;
    }
    if (std::is_floating_point_v<T> && (least < low - 1 || most > high + 1)) {
      ++outside_;
      return;
    }
    unsigned below = 0;
    unsigned above = 0;
    unsigned near = 0;
#pragma omp simd reduction(+ : below, above, near)
    for (std::size_t i = first; i < end; ++i) {
      below += static_cast<unsigned>(values[i] <= low);
      above += static_cast<unsigned>(values[i] >= high);
      near += (values[i] <= near_low ? 1 : 0) + (values[i] >= near_high ? 1 : 0);
    }
    at_lowest_ += below;
    at_highest_ += above;
    just_inside_ += near - below - above;
    if (most > high) ++outside_;
  }
}

// The lowest of a signed type counts together with the one above it, where many programs clip.
Clipping::Clipping(const Encoding& encoding, Format format, const Input& input)
    : values_(input.count * (is_real(format) ? 1 : 2)) {
  if (format == Format::cu8 || format == Format::ru8) {
    count(static_cast<const std::uint8_t*>(input.samples), 0, 255);
  } else if (format == Format::cs8 || format == Format::rs8) {
    count(static_cast<const std::int8_t*>(input.samples), -127, 127);
  } else if (format == Format::cs16 || format == Format::rs16) {
    count(static_cast<const std::int16_t*>(input.samples), -32767, 32767);
  } else {
    const double half_range = std::exp2(8.0 * encoding.part_bytes - 1);
    double most = half_range - (encoding.number == Encoding::Number::signed_integer ? 1 : 0.5);
    if (encoding.number == Encoding::Number::floating) most = 1;
    count(static_cast<const float*>(input.samples), -most, most);
  }
}

void Clipping::add(const Clipping& more) {
  values_ += more.values_;
  at_lowest_ += more.at_lowest_;
  at_highest_ += more.at_highest_;
  just_inside_ += more.just_inside_;
  outside_ += more.outside_;
}

void Clipping::report(const Warn& warn) const {
  const std::uint64_t at_both = 2 * std::min(at_lowest_, at_highest_);
  if (outside_ > 0 || just_inside_ == 0 || at_both < just_inside_ + 16) return;
  warn(formatted(
      "the recording clips: {:.2g}% of its values are at full scale, which turns strong signals "
      "into further ones; lower the receiver's gain",
      100 * static_cast<double>(at_lowest_ + at_highest_) / static_cast<double>(values_)));
}

}  // namespace gpudyno::spectrum
