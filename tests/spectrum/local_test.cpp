// The local detector, where the library can be asked more than the command.
#include <gmock/gmock.h>

#include "spectrum/detect/noise_law.hpp"
#include "spectrum/support.hpp"
#include "spectrum/sweeping.hpp"

namespace gpudyno::spectrum {
namespace {

class Local : public OnEachPath {};

/// A lone tone, then a crowd, on noise that falls by 19 dB across the band.
ComplexFloats busy_recording(std::size_t count, std::size_t length) {
  ComplexFloats samples = gaussian_noise(count);
  for (std::size_t n = count; --n > 0;) samples[n] += 0.8F * samples[n - 1];
  const double unit = 1 / std::sqrt(static_cast<double>(length));
  add_signal(samples, 30 * unit, 0.25, 0);
  for (const double cycles : {-0.31, -0.12, 0.4003})
    add_signal(samples, 40 * unit, cycles, 0, count / 3, count);
  return samples;
}

TEST_P(Local, HitsDependOnNeitherTheCutNorTheThreads) {
  const ComplexFloats samples = busy_recording(300'000, 256);
  for (const std::size_t integrate : {1U, 3U}) {
    SweepOptions options{
        .lanes = {here({.length = 256, .overlap = 100, .integrate = integrate, .threads = 1})},
        .whiten = true,
        .chirp_range = integrate == 1 ? 0 : 1e-5};
    const Swept whole = local_sweep_of(options, samples);
    options.lanes[0].threads = 3;
    for (const std::size_t piece : {333U, 70'001U})
      EXPECT_TRUE(same_hits(local_sweep_of(options, samples, piece).spikes, whole.spikes)) << piece;
  }
}

TEST_P(Local, AgreesWithTheCpuAtEveryLength) {
  if (GetParam() == "cpu") GTEST_SKIP() << "this compares a GPU with the CPU";
  std::vector<std::size_t> lengths{1000, 5000};
  for (std::size_t length = 16; length <= 1U << 20; length *= 2) lengths.push_back(length);
  for (const std::size_t length : lengths) {
    for (const std::size_t integrate : {1U, length <= 65536 ? 40U : 2U}) {
      const ComplexFloats samples =
          busy_recording(std::max<std::size_t>(6 * length * integrate, 300'000), length);
      const Options lane{.length = length, .integrate = integrate, .sample_rate = 1.0 * length};
      const double range = length % 3 == 1 ? 0.4 / integrate : 0;
      const auto hits_on = [&](const Options& options) {
        return local_sweep_of(
                   {.lanes = {options}, .chirp_range = range, .chirp_step = 0.3 / integrate},
                   samples)
            .spikes;
      };
      const std::vector<Hit> expected = hits_on(lane);
      const std::vector<Hit> found = hits_on(here(lane));
      ASSERT_FALSE(expected.empty()) << length;
      // Rounding may put a hit on either side of a threshold.
      std::size_t matched = 0;
      for (const Hit& hit : found) {
        const auto row = std::ranges::equal_range(expected, hit.row, {}, &Hit::row);
        matched += std::ranges::count_if(row, [&](const Hit& other) {
          return other.bin == hit.bin && other.chirp == hit.chirp &&
                 std::abs(other.power / hit.power - 1) < 0.01;
        });
      }
      EXPECT_GE(matched, 0.99 * static_cast<double>(std::max(found.size(), expected.size())))
          << length << " x " << integrate;
    }
  }
}

TEST_P(Local, ShortRecordingsKeepTheFalseAlarmRate) {
  for (const std::size_t rows : {1U, 4U}) {
    for (const Window window : {Window::none, Window::hann}) {
      double found = 0;
      double stated = 0;
      for (std::uint32_t seed = 0; seed < 200 / rows; ++seed) {
        const Swept swept =
            local_sweep_of({.lanes = {here({.length = 512, .window = window, .threshold = 7})},
                            .most_samples = 512 * rows},
                           gaussian_noise(512 * rows, seed));
        found += static_cast<double>(swept.spikes.size());
        stated += swept.status.false_spikes;
      }
      EXPECT_THAT(found / stated, testing::AllOf(testing::Gt(0.5), testing::Lt(2))) << rows;
    }
  }
}

GPUDYNO_ON_EACH_PATH(Local);

TEST(NoiseLaws, ThresholdsAreThoseOfTheExactDistributions) {
  // Over the mean of n others, one power passes t with a chance of (1 + t / n)^-n.
  const NoiseLaw single({.threshold = 22});
  for (const double n : {15.0, 63.0, 1000.0})
    EXPECT_NEAR(single.threshold(1 / n) / (n * std::expm1(22 / n)), 1, 0.01) << n;
  // Two transforms that share half their samples have eigenvalues of 3/4 and 1/4.
  const NoiseLaw pair({.length = 64, .overlap = 32, .integrate = 2, .threshold = 12});
  EXPECT_NEAR(1.5 * std::exp(-pair.threshold(0) / 0.75) / pair.chance(), 1, 0.15);
}

}  // namespace
}  // namespace gpudyno::spectrum
