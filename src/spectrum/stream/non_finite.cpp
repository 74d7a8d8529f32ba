#include "spectrum/stream/non_finite.hpp"

#include <bit>
#include <cmath>

#include "core/format.hpp"

namespace gpudyno::spectrum {
namespace {

constexpr std::size_t positions_named = 5;

/// Without a branch, as every float that is read passes through here.
bool all_finite(const float* values, std::size_t count) {
  std::uint32_t carries = 0;
#pragma omp simd reduction(| : carries)
  for (std::size_t i = 0; i < count; ++i) {
    // Adding 1 to an exponent of all ones carries into the sign's place.
    carries |= (std::bit_cast<std::uint32_t>(values[i]) & 0x7f800000) + 0x00800000;
  }
  return carries >> 31 == 0;
}

}  // namespace

NonFinite::NonFinite(Format format, std::uint64_t first, const Input& input) {
  if (format != Format::cf32 && format != Format::rf32) return;
  const auto* values = static_cast<const float*>(input.samples);
  const std::size_t parts = is_real(format) ? 1 : 2;
  if (all_finite(values, input.count * parts)) return;
  for (std::size_t i = 0; i < input.count; ++i) {
    if (std::isfinite(values[i * parts]) && std::isfinite(values[(i + 1) * parts - 1])) continue;
    ++count_;
    note(first + i);
  }
}

void NonFinite::note(std::uint64_t sample) {
  if (first_few_.size() < positions_named) first_few_.push_back(sample);
}

void NonFinite::add(const NonFinite& later) {
  count_ += later.count_;
  for (const std::uint64_t sample : later.first_few_) note(sample);
}

void NonFinite::report(std::optional<double> rate, const Warn& warn) const {
  if (count_ == 0) return;
  std::vector<std::string> places;
  places.reserve(first_few_.size());
  for (const std::uint64_t sample : first_few_) places.push_back(std::to_string(sample));
  if (rate) places[0] += formatted(" (at {:.6g} s)", static_cast<double>(first_few_[0]) / *rate);
  if (count_ == 1) {
    warn(formatted("sample {} is NaN or infinite", places[0]));
  } else {
    warn(formatted("{} samples are NaN or infinite: {}{}", count_, joined(places, ", "),
                   count_ > places.size() ? " and more" : ""));
  }
}

}  // namespace gpudyno::spectrum
