#include <array>
#include <cmath>
#include <limits>

#include "spectrum/support.hpp"

namespace gpudyno::spectrum {
namespace {

/// A length for each way in which a row is searched: by part of a warp, a warp, a block, several
/// blocks, and after a library's transform.
constexpr std::array<std::size_t, 5> search_lengths = {128, 1024, 4096, 32768, 600};

class Spikes : public OnEachPath {};

TEST_P(Spikes, AreThePlantedTonesStrongestFirst) {
  for (const std::size_t length : search_lengths) {
    Plan plan(here({.length = length, .spikes_per_row = 3}));
    auto samples = noise(Format::cf32, 2 * length);
    plant_tone(samples, length, length, length - 1, 8);
    plant_tone(samples, length, length, 1, 10);
    plant_tone(samples, length, length, 0, 11);
    const Rows rows = compute(plan, samples);
    EXPECT_TRUE(matches_reference(plan, samples, rows));
    std::vector<std::size_t> bins;
    bins.reserve(rows.spikes.size());
    for (const Spike& spike : rows.spikes) bins.push_back(spike.bin);
    EXPECT_EQ(bins, (std::vector<std::size_t>{0, 0, 0, 1, length - 1, 0}));
  }
}

TEST_P(Spikes, InAnExcludedBandDoNotHideAWeakerOne) {
  for (const std::size_t length : search_lengths) {
    Plan plan(here({.length = length, .exclude = {{40, 41}}}));
    auto samples = noise(Format::cf32, length);
    plant_tone(samples, 0, length, 41, 6);
    plant_tone(samples, 0, length, 42, 5);
    EXPECT_EQ(compute(plan, samples).spikes[0].bin, 42U) << length;
  }
}

TEST_P(Spikes, GoToTheLowestBinsOnATie) {
  for (const std::size_t length : {8U, 128U, 4096U, 32768U}) {
    Plan plan(here({.length = length, .threshold = 0.5, .spikes_per_row = max_spikes_per_row}));
    std::vector<std::byte> impulse(length * 8);
    *reinterpret_cast<float*>(impulse.data()) = 3;
    const Rows rows = compute(plan, impulse);
    for (std::size_t slot = 0; slot < max_spikes_per_row; ++slot) {
      ASSERT_EQ(rows.spikes[slot].bin, slot + 1 < length ? slot + 1 : 0) << length;
    }
  }
}

TEST_P(Spikes, AreAbsentFromSilence) {
  for (const std::size_t length : search_lengths) {
    Plan plan(here({.length = length, .decibels = true, .threshold = 0}));
    const Rows rows = compute(plan, std::vector<std::byte>(length * 8));
    EXPECT_FALSE(rows.spikes[0].found() || rows.spikes[0].spoiled()) << length;
    EXPECT_EQ(rows.spectra[5], -std::numeric_limits<float>::infinity()) << length;
  }
}

TEST_P(Spikes, MarkOnlyTheRowThatABadSampleSpoils) {
  for (const std::size_t length : search_lengths) {
    Plan plan(here({.length = length, .window = Window::hann, .threshold = 0}));
    for (const float bad : {std::nanf(""), std::numeric_limits<float>::infinity(), 1e30F}) {
      auto samples = noise(Format::cf32, 3 * length);
      reinterpret_cast<float*>(samples.data())[3 * length] = bad;
      const Rows rows = compute(plan, samples);
      EXPECT_TRUE(rows.spikes[1].spoiled() && !rows.spikes[1].found()) << length << " " << bad;
      EXPECT_TRUE(matches_reference(plan, samples, rows, 2));
    }
  }
}

TEST_P(Spikes, AndSpectraAreTheSameAloneAsTogether) {
  for (const std::size_t length : search_lengths) {
    Plan plan(here({.length = length, .threshold = 0}));
    const auto samples = noise(Format::cf32, 3 * length);
    Rows apart = poisoned_rows(plan, 3);
    plan.run({samples.data(), 3 * length}, {.spikes = apart.spikes});
    plan.run({samples.data(), 3 * length}, {.spectra = apart.spectra});
    plan.wait();
    EXPECT_TRUE(identical(apart, compute(plan, samples))) << length;
  }
}

GPUDYNO_ON_EACH_PATH(Spikes);

TEST(SpikeThreshold, FallsAsMoreTransformsAreAveraged) {
  EXPECT_EQ(default_threshold(1), 22);
  // Q(2, z) = (1 + z) exp(-z).
  const double z = 2 * default_threshold(2);
  EXPECT_NEAR(std::log1p(z) - z, -22, 1e-9);
  // The normal distribution's tail is e^-22 at 6.2020 standard deviations.
  EXPECT_NEAR(default_threshold(1'000'000'000), 1 + 6.2020 / std::sqrt(1e9), 1e-7);
  EXPECT_EQ(Plan({.integrate = 2}).options().threshold, z / 2);
}

}  // namespace
}  // namespace gpudyno::spectrum
