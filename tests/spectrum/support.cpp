#include "spectrum/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numbers>
#include <set>

#include "core/seeded.h"
#include "device/devices.hpp"
#include "spectrum/fft/reference.hpp"

namespace gpudyno::spectrum {
namespace {

/// Nearly equal bins may swap places, so a spike is right if its power is both that of its bin and
/// that of its rank.
testing::AssertionResult spikes_match(const Options& options, const Spike* spikes,
                                      const std::vector<double>& ratios) {
  std::vector<double> ranked(options.spikes_per_row);
  std::ranges::partial_sort_copy(ratios, ranked, std::greater());
  std::set<std::uint32_t> seen;
  for (std::size_t slot = 0; slot < ranked.size(); ++slot) {
    const Spike spike = spikes[slot];
    const double slack = 1e-5 * (1 + ranked[0]);
    const double threshold = options.threshold.value_or(0);
    const bool right = spike.found()
                           ? spike.bin < ratios.size() && ratios[spike.bin] > 0 &&
                                 seen.insert(spike.bin).second && spike.power > threshold &&
                                 std::abs(spike.power - ratios[spike.bin]) < slack &&
                                 std::abs(spike.power - ranked[slot]) < slack
                           : spike.power == 0 && ranked[slot] < threshold + slack;
    if (right) continue;
    return testing::AssertionFailure()
           << "slot " << slot << " has bin " << spike.bin << " at " << spike.power
           << ", where the power should be " << ranked[slot];
  }
  return testing::AssertionSuccess();
}

double spectrum_error(const Options& options, const float* first, std::vector<double> exact) {
  std::vector<float> values(first, first + exact.size());
  if (!options.decibels) return relative_error(values, exact);
  for (float& value : values) value = static_cast<float>(std::pow(10.0, value / 10.0));
  for (double& value : exact) value = std::pow(10.0, value / 10);
  return relative_error(values, exact) / 10;  // A float holds 150 dB only to a few parts in 10^6.
}

}  // namespace

void OnEachPath::SetUp() {
  if (GetParam() == "cpu") return;
  const Discovery found = discover("cuda");
  if (found.problem) GTEST_SKIP() << found.problem->message;
}

Options OnEachPath::here(Options options) {
  options.device = GetParam() == "cpu" ? "cpu" : "cuda:0";
  options.portable = GetParam() == "portable";
  return options;
}

std::vector<std::byte> noise(Format format, std::size_t samples, std::uint32_t seed) {
  std::vector<std::byte> bytes(samples * sample_bytes(format));
  std::byte* data = bytes.data();
  const std::size_t size = bytes.size();
  if (format == Format::cf32 || format == Format::rf32) {
    for (std::size_t i = 0; i < size / 4; ++i)
      reinterpret_cast<float*>(data)[i] = seeded_float(seed, i);
  } else {
    for (std::size_t i = 0; i < size; ++i)
      data[i] = static_cast<std::byte>(seeded_integer(seed, i));
  }
  return bytes;
}

void plant_tone(std::vector<std::byte>& samples, std::size_t first, std::size_t length,
                std::size_t bin, double amplitude) {
  float* parts = reinterpret_cast<float*>(samples.data()) + 2 * first;
  for (std::size_t n = 0; n < length; ++n) {
    const double turns = static_cast<double>(n * bin % length) / static_cast<double>(length);
    parts[2 * n] += static_cast<float>(amplitude * std::cos(2 * std::numbers::pi * turns));
    parts[2 * n + 1] += static_cast<float>(amplitude * std::sin(2 * std::numbers::pi * turns));
  }
}

Rows poisoned_rows(const Plan& plan, std::size_t rows) {
  return {std::vector<float>(rows * plan.bins(), std::nanf("")),
          std::vector<Spike>(rows * plan.options().spikes_per_row, {~0U, 1})};
}

Rows compute(Plan& plan, const std::vector<std::byte>& samples) {
  const Input input{samples.data(), samples.size() / sample_bytes(plan.options().format)};
  Rows rows = poisoned_rows(plan, plan.rows(input.count));
  plan.run(input, {rows.spectra, rows.spikes});
  plan.wait();
  return rows;
}

testing::AssertionResult matches_reference(const Plan& plan, const std::vector<std::byte>& samples,
                                           const Rows& rows, std::size_t stride) {
  const Options& options = plan.options();
  const std::size_t count = rows.spectra.size() / plan.bins();
  if (count == 0) return testing::AssertionFailure() << "there are no rows";
  for (std::size_t step = 0; step < count - 1 + stride; step += stride) {
    const std::size_t row = std::min(step, count - 1);
    const ExactRow exact =
        exact_row(options, &samples[row * plan.row_step() * sample_bytes(options.format)]);
    const double error = spectrum_error(options, &rows.spectra[row * plan.bins()], exact.spectrum);
    auto result = error <= 1e-6 ? spikes_match(options, &rows.spikes[row * options.spikes_per_row],
                                               exact.ratios)
                                : testing::AssertionFailure() << "the relative error is " << error;
    if (!result) return result << " (length " << options.length << ", row " << row << ")";
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult identical(const Rows& a, const Rows& b) {
  const auto same = [](const auto& x, const auto& y) {
    return x.size() == y.size() && std::memcmp(x.data(), y.data(), std::span(x).size_bytes()) == 0;
  };
  if (!same(a.spectra, b.spectra)) return testing::AssertionFailure() << "the spectra differ";
  if (!same(a.spikes, b.spikes)) return testing::AssertionFailure() << "the spikes differ";
  return testing::AssertionSuccess();
}

}  // namespace gpudyno::spectrum
