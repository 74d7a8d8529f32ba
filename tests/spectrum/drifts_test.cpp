// Whitening, de-chirping, and the spikes of a sweep.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "spectrum/detect/rates.hpp"
#include "spectrum/fft/engine.hpp"
#include "spectrum/support.hpp"
#include "spectrum/sweeping.hpp"

namespace gpudyno::spectrum {
namespace {

class Drifts : public OnEachPath {};

double step_of(std::size_t length) { return 0.333 / std::pow(static_cast<double>(length), 2); }

/// The relative error of one row of `spectra`, against that of the de-chirped samples.
double dechirped_error(Options options, const ComplexFloats& samples, double chirp,
                       const std::vector<float>& spectra, std::size_t row) {
  options.format = Format::cf32;
  options.swap_iq = false;
  const Setup setup(options);
  const std::size_t first = row * setup.hop * options.integrate;
  const auto turned = exact_dechirped(
      std::span(samples).subspan(first, setup.extent(options.integrate)), first, chirp);
  return relative_error(std::span(spectra).subspan(row * options.length, options.length),
                        exact_row(options, turned.data()).spectrum);
}

TEST_P(Drifts, AreTakenOutAsInTheReferenceAtEveryKindOfLength) {
  const ComplexFloats samples = gaussian_noise(3 << (GetParam() == "cpu" ? 15 : 20));
  std::vector<Options> cases{{.length = 100, .window = Window::hann},
                             {.length = 64, .overlap = 13, .integrate = 5},
                             {.length = 16, .integrate = 100},
                             {.length = 32768, .overlap = 30000, .integrate = 3}};
  for (std::size_t length = 8; length < samples.size() / 2; length *= 2)
    cases.push_back({.length = length});
  for (const Options& options : cases) {
    const double chirp = -1.2345e-6;
    const Swept found = sweep_of({.lanes = {here(options)}, .chirp = chirp}, samples);
    const std::size_t last = found.status.rows - 1;
    EXPECT_LT(dechirped_error(options, samples, chirp, found.spectra, last), 1e-6)
        << options.length;
    EXPECT_GT(dechirped_error(options, samples, chirp * 1.001, found.spectra, last), 1e-4);
  }
}

TEST(DriftPhase, StaysExactAfterATrillionSamples) {
  // At 2^-41 turns a sample squared, sample 2^40 + 2^38 + j has turned by j / 4 + j^2 / 2^41.
  const ChirpRates rates({.chirp = -0x1p-40}, {});
  const Chirp chirp =
      chirp_at(rates.drift(0, 1, std::uint64_t{1} << 40), 0, std::uint64_t{1} << 38);
  EXPECT_EQ(chirp.quadratic, std::uint64_t{1} << 23);
  EXPECT_EQ(chirp.linear, std::uint64_t{1} << 62);
}

TEST_P(Drifts, OfARangeAreThoseOfEachRateAlone) {
  const auto samples = noise(Format::cs8, 1 << 17);
  for (const Options& shape :
       {Options{.length = 8}, Options{.length = 32768}, Options{.length = 96, .integrate = 2},
        Options{.length = 256, .integrate = 70}}) {
    Options options = here(shape);
    options.format = Format::cs8;
    options.threshold = 0;
    options.spikes_per_row = 2;
    Swept all =
        sweep_of({.lanes = {options}, .chirp_range = 0x3p-12, .chirp_step = 0x1p-12}, samples);
    ASSERT_EQ(all.status.rates, 7);
    std::erase_if(all.spikes, [](const Hit& hit) { return hit.chirp != -0x2p-12; });
    EXPECT_TRUE(
        same_hits(all.spikes, sweep_of({.lanes = {options}, .chirp = -0x2p-12}, samples).spikes))
        << shape.length;
  }
}

TEST_P(Drifts, OfRowsLongerThanThePlansMemoryAreKeptApart) {
  if (GetParam() == "cpu") GTEST_SKIP() << "only a GPU has such a limit";
  const ComplexFloats samples = gaussian_noise(34000);
  const Options options =
      here({.length = 32768, .overlap = 32767, .integrate = 600, .threshold = 0});
  const SweepOptions sweep{.lanes = {options}, .chirp_range = 1e-7, .chirp_step = 1e-7};
  SweepOptions on_cpu = sweep;
  on_cpu.lanes[0].device = "cpu";
  const auto found = sweep_of(sweep, samples).spikes;
  const auto expected = sweep_of(on_cpu, samples).spikes;
  ASSERT_EQ(found.size(), 6);
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].bin, expected[i].bin);
    EXPECT_NEAR(found[i].power, expected[i].power, 1e-4);
  }
}

TEST_P(Drifts, OfPlantedTonesAreFoundAndMergedToTheirBinAndRate) {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run
  for (std::uint32_t trial = 0; trial < 12; ++trial) {
    const std::size_t length = std::size_t{256} << (trial % 6);
    const auto size = static_cast<double>(length);
    const std::size_t bin = 1 + random() % (length - 1);
    const double chirp = (static_cast<double>(random() % 41) - 20) * step_of(length);
    ComplexFloats samples = gaussian_noise(3 * length, trial);
    add_signal(samples, 1000 / std::sqrt(size), static_cast<double>(bin) / size, chirp);

    SweepOptions options{.lanes = {here({.length = length})}, .chirp_range = 30 * step_of(length)};
    const std::size_t unmerged = sweep_of(options, samples).spikes.size();
    options.merge = true;
    const auto spikes = sweep_of(options, samples).spikes;
    ASSERT_EQ(spikes.size(), 3) << "trial " << trial;
    EXPECT_GT(unmerged, 30);
    EXPECT_EQ(spikes[0].merged + spikes[1].merged + spikes[2].merged, unmerged);
    for (const Hit& spike : spikes) {
      EXPECT_EQ(spike.bin, bin) << "trial " << trial;
      EXPECT_NEAR(spike.chirp / step_of(length), chirp / step_of(length), 1e-6);
    }
  }
}

TEST_P(Drifts, OfTwoSignalsAreNotMergedIntoOne) {
  ComplexFloats samples = gaussian_noise(4096);
  add_signal(samples, 0.3, 100.0 / 4096, 20 * step_of(4096));
  add_signal(samples, 0.25, 900.0 / 4096, -20 * step_of(4096));
  const auto spikes =
      sweep_of(
          {.lanes = {here({.length = 4096})}, .chirp_range = 40 * step_of(4096), .merge = true},
          samples)
          .spikes;
  ASSERT_EQ(spikes.size(), 2);
  EXPECT_NEAR(spikes[0].bin, 900, 1);
  EXPECT_NEAR(spikes[1].bin, 100, 1);
}

TEST_P(Drifts, AreWhitenedAsInTheReferenceAtAnyLength) {
  for (const std::size_t count : {8U, 1001U, 24576U, 32768U, 70000U}) {
    for (const Format format : {Format::cu8, Format::cf32}) {
      auto samples = noise(format, count);
      if (format == Format::cf32) {
        plant_tone(samples, 0, count, count / 3, 0.3);
        reinterpret_cast<float*>(samples.data())[5] = std::nanf("");
      }
      const Options options = here({.format = format, .swap_iq = true, .length = 8, .overlap = 3});
      const Swept found = sweep_of({.lanes = {options}, .whiten = true}, samples);
      const ComplexFloats exact = exact_whitened(options, samples.data(), count);
      for (std::size_t back = 0; back < found.status.rows; back += 499) {
        ASSERT_LT(dechirped_error(options, exact, 0, found.spectra, found.status.rows - 1 - back),
                  5e-6)
            << count << " samples, " << back << " rows from the end";
      }
    }
  }
}

TEST_P(Drifts, AreAbsentFromWhitenedSilence) {
  const Swept found = sweep_of({.lanes = {here({.length = 64, .threshold = 0})},
                                .whiten = true,
                                .chirp = 1e-4,
                                .pulses = true},
                               ComplexFloats(40000));
  EXPECT_TRUE(found.spikes.empty() && found.pulses.empty());
  EXPECT_EQ(found.status.spoiled_rows, 0);
  EXPECT_EQ(std::ranges::count(found.spectra, 0.0F), 40000);
}

TEST(SweepOptions, AreRefusedWithTheirLimit) {
  const auto refusal = [](SweepOptions options) -> std::string {
    if (options.lanes.empty()) options.lanes = {{}};
    options.detector = Detector::seti;
    try {
      Sweep sweep(options, {});
      sweep.add({gaussian_noise(10).data(), 10});
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  using testing::HasSubstr;
  EXPECT_EQ(refusal({}), "");
  EXPECT_THAT(refusal({.segment = 31}), HasSubstr("from 32 to 8192"));
  EXPECT_THAT(refusal({.pulse_threshold = std::nan("")}), HasSubstr("from 1 to 500"));
  EXPECT_THAT(refusal({.chirp = INFINITY}), HasSubstr("finite"));
  EXPECT_THAT(refusal({.chirp_range = 1, .chirp_step = 0}), HasSubstr("above 0"));
  EXPECT_THAT(refusal({.chirp_range = 1e6}), HasSubstr("the limit is 1e+09"));
  EXPECT_THAT(refusal({.lanes = {{.sample_rate = 0}}, .chirp = 1}), HasSubstr("sample rate"));
  EXPECT_THAT(refusal({.lanes = {{}, {.swap_iq = true}}}), HasSubstr("must agree"));
  EXPECT_THAT(refusal({.lanes = {{.integrate = 1000000}}}), HasSubstr("limit is 134217728"));
  EXPECT_THAT(refusal({.lanes = {{.length = 65536}}, .pulses = true, .segment = 4096}),
              HasSubstr("at most 134217728"));
  EXPECT_THAT(refusal({.most_samples = 9}), HasSubstr("at most 9 samples"));
}

GPUDYNO_ON_EACH_PATH(Drifts);

}  // namespace
}  // namespace gpudyno::spectrum
