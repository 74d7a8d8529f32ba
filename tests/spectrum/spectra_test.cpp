#include <hwy/targets.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>

#include "spectrum/fft/reference.hpp"
#include "spectrum/support.hpp"

namespace gpudyno::spectrum {
namespace {

class Spectra : public OnEachPath {
 protected:
  static testing::AssertionResult right_on_noise(const Options& options, std::size_t rows,
                                                 std::size_t stride = 1) {
    Plan plan(here(options));
    const auto samples = noise(options.format, plan.samples(rows));
    return matches_reference(plan, samples, compute(plan, samples), stride);
  }
};

TEST_P(Spectra, MatchTheReferenceAtEveryPowerOfTwo) {
  for (std::size_t length = 8; length <= (1U << 20); length *= 2) {
    EXPECT_TRUE(right_on_noise({.length = length, .threshold = 0}, 4096 / length + 1));
  }
}

TEST_P(Spectra, MatchTheReferenceAtOtherLengths) {
  for (const std::size_t length : {2U, 3U, 4U, 7U, 100U, 257U, 1000U, 12288U}) {
    EXPECT_TRUE(right_on_noise({.length = length, .shift = true, .threshold = 0}, 3));
    EXPECT_TRUE(right_on_noise({.format = Format::rs16,
                                .length = length,
                                .window = Window::hamming,
                                .overlap = length / 2,
                                .integrate = 2,
                                .scale = Scale::spectrum,
                                .threshold = 0},
                               2));
  }
}

TEST_P(Spectra, MatchTheReferenceWithAnyMixOfOptions) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run
  const auto below = [&](std::size_t end) { return random() % end; };
  for (std::size_t trial = 0; trial < 104; ++trial) {
    const std::size_t length = std::size_t{8} << (trial % 13);
    const std::size_t excluded = below(length);
    const Options options{.format = static_cast<Format>(trial % 8),
                          .swap_iq = below(2) == 0,
                          .length = length,
                          .window = static_cast<Window>(below(window_names().size())),
                          .overlap = below(2) * below(length),
                          .integrate = 1 + below(2) * below(length < 512 ? 80 : 3),
                          .scale = static_cast<Scale>(below(3)),
                          .sample_rate = 48000,
                          .decibels = below(3) == 0,
                          .shift = below(2) == 0,
                          .threshold = static_cast<double>(below(3)),
                          .spikes_per_row = 1 + below(2) * below(12),
                          .exclude = {{below(excluded + 1), excluded}},
                          .threads = static_cast<int>(below(4))};
    EXPECT_TRUE(right_on_noise(options, 1 + below(length < 512 ? 20 : 2))) << "trial " << trial;
  }
}

TEST_P(Spectra, AverageThousandsOfTransformsWithoutLosingPrecision) {
  EXPECT_TRUE(right_on_noise({.length = 16, .overlap = 15, .integrate = 50001, .threshold = 0}, 1));
  EXPECT_TRUE(right_on_noise({.length = 20, .integrate = 300, .threshold = 0}, 3));
}

TEST_P(Spectra, ComeOutTheSameInBlocksOfAnySize) {
  for (const std::size_t length : {32U, 1024U, 32768U}) {
    Plan plan(here({.length = length, .overlap = 5, .integrate = 2, .threshold = 0}));
    const auto samples = noise(Format::cf32, plan.samples(5));
    Rows pieces = poisoned_rows(plan, 5);
    for (std::size_t row = 0; row < 5;) {
      const Input block{&samples[row * plan.row_step() * 8], plan.samples(row == 0 ? 1 : 2)};
      row += plan.run(block, {std::span(pieces.spectra).subspan(row * length),
                              std::span(pieces.spikes).subspan(row)});
    }
    plan.wait();
    EXPECT_TRUE(identical(pieces, compute(plan, samples)));
  }
}

TEST_P(Spectra, CanBeGatheredFromPiecesOfARow) {
  for (const auto& [length, integrate] :
       {std::pair{64U, 150U}, {100U, 9U}, {256U, 7U}, {32768U, 3U}}) {
    Plan plan(here({.length = length, .overlap = 8, .integrate = integrate, .threshold = 0}));
    const auto samples = noise(Format::cf32, plan.samples(2));
    Rows rows = poisoned_rows(plan, 2);
    std::size_t at = 0;
    for (std::size_t row = 0; row < 2; ++row) {
      for (std::size_t done = 0; done < integrate;) {
        const std::size_t count = std::min(plan.samples(2) - at, plan.samples(1) / 2);
        const std::size_t added = plan.add_to_row({&samples[at * 8], count});
        done += added;
        at += added * (length - 8);
      }
      plan.finish_row(
          {std::span(rows.spectra).subspan(row * length), std::span(rows.spikes).subspan(row)});
    }
    plan.wait();
    EXPECT_TRUE(matches_reference(plan, samples, rows));
  }
}

// scipy_spectrograms.py wrote the file, and says what its lines hold.
TEST_P(Spectra, AgreeWithScipy) {
  std::vector<std::int8_t> values(256);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<std::int8_t>(i * i * 37 % 101 - 50);
  std::ifstream file(GPUDYNO_SCIPY_SPECTROGRAMS);
  std::size_t cases = 0;
  for (std::string line; std::getline(file, line); ++cases) {
    std::istringstream fields(line);
    Options options{.integrate = 2, .sample_rate = 250};
    std::string kind;
    std::string window;
    std::string scale;
    fields >> kind >> window >> scale >> options.length >> options.overlap;
    const std::vector<double> expected{std::istream_iterator<double>(fields), {}};
    options.format = kind == "real" ? Format::rs8 : Format::cs8;
    options.window =
        static_cast<Window>(std::ranges::find(window_names(), window) - window_names().begin());
    options.scale = scale == "density" ? Scale::density : Scale::spectrum;

    Plan plan(here(options));
    std::vector<float> spectrum(plan.bins());
    plan.run({values.data(), plan.samples(1)}, {.spectra = spectrum});
    plan.wait();
    ASSERT_EQ(spectrum.size(), expected.size());
    EXPECT_LT(relative_error(spectrum, expected), 1e-6) << line;
  }
  EXPECT_EQ(cases, window_names().size() * 2 * 2 * 2);
}

GPUDYNO_ON_EACH_PATH(Spectra);

TEST(CpuSpectra, MatchTheReferenceWithEachInstructionSet) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    // Leaves the best set that was compiled, but none better than `target`.
    hwy::DisableTargets(target - 1);
    for (std::size_t length = 8; length <= 8192; length *= 2) {
      Plan plan({.format = Format::cu8, .length = length, .window = Window::hann, .threshold = 0});
      const auto samples = noise(Format::cu8, length);
      EXPECT_TRUE(matches_reference(plan, samples, compute(plan, samples)))
          << hwy::TargetName(target);
    }
  }
  hwy::DisableTargets(0);
}

TEST(SpectrumReference, CatchesAWrongBinAndAWrongSpike) {
  Plan plan({.length = 64, .threshold = 0});
  const auto samples = noise(Format::cf32, 128);
  const Rows right = compute(plan, samples);
  Rows wrong = right;
  wrong.spectra[70] *= 1.001F;
  EXPECT_FALSE(matches_reference(plan, samples, wrong));
  wrong = right;
  wrong.spikes[1].bin ^= 2;
  EXPECT_FALSE(matches_reference(plan, samples, wrong));
  wrong.spikes[1] = {};
  EXPECT_FALSE(matches_reference(plan, samples, wrong));
}

}  // namespace
}  // namespace gpudyno::spectrum
