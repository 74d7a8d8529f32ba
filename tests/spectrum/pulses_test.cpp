#include <algorithm>
#include <cmath>
#include <random>

#include "spectrum/support.hpp"
#include "spectrum/sweeping.hpp"

namespace gpudyno::spectrum {
namespace {

class Pulses : public OnEachPath {
 protected:
  /// Compares the pulses of each segment and bin with the reference's, on the sweep's own powers.
  static testing::AssertionResult as_in_the_reference(const SweepOptions& options,
                                                      const Swept& found) {
    const Options& lane = options.lanes[0];
    const std::size_t bins = found.spectra.size() / found.status.rows;
    const std::size_t segment = found.status.segment;
    const std::size_t last = found.status.rows - segment;
    const ExactFolds folds(segment, lane.integrate, options.pulse_threshold);
    auto next = found.pulses.begin();
    for (std::size_t row = 0;; row = std::min(row + segment / 2, last)) {
      for (std::size_t bin = 1; bin < bins - (is_real(lane.format) ? 1 : 0); ++bin) {
        const Hit exact = folds.best(&found.spectra[row * bins + bin], bins);
        const bool reported = next != found.pulses.end() && next->row == row && next->bin == bin;
        const Hit hit = reported ? *next++ : Hit{};
        const bool right = reported ? std::abs(hit.score - exact.score) < 1e-4 &&
                                          std::abs(hit.power / exact.power - 1) < 1e-4 &&
                                          std::abs(hit.period_rows / exact.period_rows - 1) < 0.02
                                    : exact.score < 1.0001;
        if (right) continue;
        return testing::AssertionFailure()
               << "row " << row << ", bin " << bin << ": score " << hit.score << " at "
               << hit.period_rows << ", not " << exact.score << " at " << exact.period_rows;
      }
      if (row == last) break;
    }
    if (next == found.pulses.end() && !found.pulses.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "no pulses, or some that are out of place";
  }
};

TEST_P(Pulses, MatchTheReferenceForAnySegment) {
  std::vector<std::size_t> segments{32, 33, 63, 64, 100, 264, 511, 1025};
  if (GetParam() != "cpu") segments.insert(segments.end(), {2049, 4097, 8191, 8192});
  for (const std::size_t segment : segments) {
    const std::size_t length = segment < 300 ? 40 : 8;
    const SweepOptions options{.lanes = {here({.length = length})},
                               .chirp = 1e-5,
                               .pulses = true,
                               .segment = segment,
                               .pulse_threshold = 2};
    const Swept found = sweep_of(options, gaussian_noise(length * (segment * 8 / 5)));
    EXPECT_TRUE(as_in_the_reference(options, found)) << segment;
  }
}

TEST_P(Pulses, MatchTheReferenceInIntegratedRowsOfRealSamples) {
  for (const std::size_t integrate : {1U, 3U, 40U}) {
    const SweepOptions options{
        .lanes = {here({.format = Format::rs16, .length = 32, .integrate = integrate})},
        .pulses = true,
        .pulse_threshold = 2};
    const Swept found = sweep_of(options, noise(Format::rs16, 32 * integrate * 77), 1000);
    EXPECT_EQ(found.status.segment, 77);
    EXPECT_TRUE(as_in_the_reference(options, found)) << integrate;
    EXPECT_NEAR(std::ranges::max(found.profiles.at(0)), found.pulses[0].power + 1, 1e-4);
  }
}

TEST_P(Pulses, OfPlantedTrainsAreFoundAtTheirBinRateAndPeriod) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run
  constexpr std::size_t length = 64;
  constexpr double step = 0.333 / (length * length);
  for (std::uint32_t trial = 0; trial < 10; ++trial) {
    const std::size_t rows = 200 + random() % 200;
    const std::size_t period = 10 + random() % 20;
    const std::size_t bin = 1 + random() % (length - 1);
    const double chirp = (static_cast<double>(random() % 5) - 2) * step;
    ComplexFloats samples = gaussian_noise(rows * length, trial);
    add_signal(samples, 1, static_cast<double>(bin) / length, chirp, length, period * length);

    const Swept found = sweep_of({.lanes = {here({.length = length})},
                                  .chirp_range = 3 * step,
                                  .merge = true,
                                  .pulses = true},
                                 samples);
    ASSERT_EQ(found.pulses.size(), 1) << "trial " << trial;
    const Hit pulse = found.pulses[0];
    EXPECT_EQ(pulse.bin, bin);
    EXPECT_NEAR(pulse.chirp, chirp, step / 100);
    EXPECT_NEAR(pulse.period_rows, static_cast<double>(period), 0.1) << "trial " << trial;
    EXPECT_EQ(std::ranges::max_element(found.profiles[0]), found.profiles[0].begin());
    EXPECT_NEAR(found.profiles[0][0], pulse.power + 1, 1e-3);
  }
}

TEST_P(Pulses, OfAStrongTrainAreNotMergedIntoItsTraces) {
  constexpr std::size_t length = 64;
  constexpr std::size_t rows = 240;
  constexpr double step = 1.0 / (length * length * rows);
  for (const double amplitude : {2.0, 6.0, 20.0}) {
    ComplexFloats samples = gaussian_noise(rows * length);
    add_signal(samples, amplitude, 20.0 / length, 5 * step, length, 13 * length + 20);
    const Swept found = sweep_of({.lanes = {here({.length = length})},
                                  .chirp_range = 30 * step,
                                  .chirp_step = step,
                                  .merge = true,
                                  .pulses = true},
                                 samples);
    const Hit pulse = std::ranges::max(found.pulses, {}, &Hit::merged);
    EXPECT_EQ(pulse.bin, 20) << amplitude;
    EXPECT_NEAR(pulse.chirp / step, 5, 1.1) << amplitude;
    EXPECT_NEAR(pulse.period_rows, 13.3, 0.1) << amplitude;
  }
}

TEST_P(Pulses, ComeFromNoiseAtTheStatedRate) {
  constexpr std::size_t segments = 30;
  const Swept found = sweep_of(
      {.lanes = {here({.length = 512})}, .pulses = true, .segment = 264, .pulse_threshold = 10},
      gaussian_noise(512 * 132 * (segments + 1)));
  const double share = static_cast<double>(found.pulses.size()) / (511 * segments);
  EXPECT_GT(share, 0.003);
  EXPECT_LT(share, 0.008);
}

TEST_P(Pulses, AndSpikesOfANarrowRangeStayInAWiderOne) {
  const ComplexFloats samples = gaussian_noise(128 * 150);
  SweepOptions options{.lanes = {here({.length = 128, .threshold = 7})},
                       .chirp_range = 1e-4,
                       .pulses = true,
                       .segment = 64,
                       .pulse_threshold = 7};
  const Swept narrow = sweep_of(options, samples);
  options.chirp_range *= 2.7;
  Swept wide = sweep_of(options, samples);
  const auto outside = [](const Hit& hit) { return std::abs(hit.chirp) > 1e-4; };
  EXPECT_GT(std::erase_if(wide.spikes, outside) * std::erase_if(wide.pulses, outside), 0);
  EXPECT_TRUE(same_hits(narrow.spikes, wide.spikes));
  EXPECT_TRUE(same_hits(narrow.pulses, wide.pulses));
}

TEST_P(Pulses, AndSpikesDoNotDependOnThePiecesThatAreAdded) {
  const auto samples = noise(Format::cs8, 150000);
  for (const std::size_t integrate : {1U, 8U}) {
    const Options lane = here({.format = Format::cs8,
                               .length = 128,
                               .overlap = 7,
                               .integrate = integrate,
                               .threshold = integrate == 1 ? 7 : 2.4,
                               .threads = 1});
    const SweepOptions options{
        .lanes = {here({.format = Format::cs8, .length = 320, .threads = 1}), lane},
        .whiten = integrate == 1,
        .chirp_range = 3e-5,
        .merge = true,
        .pulses = true,
        .segment = 45,
        .pulse_threshold = 6};
    const Swept whole = sweep_of(options, samples);
    for (const std::size_t piece : {997U, 40000U}) {
      const Swept pieces = sweep_of(options, samples, piece);
      EXPECT_TRUE(same_hits(whole.spikes, pieces.spikes)) << piece;
      EXPECT_TRUE(same_hits(whole.pulses, pieces.pulses)) << piece;
      EXPECT_TRUE(whole.spectra == pieces.spectra && whole.profiles == pieces.profiles);
    }
  }
}

TEST_P(Pulses, LeaveOutExcludedBinsAndSpoiledSegments) {
  ComplexFloats samples = gaussian_noise(16 * 256);
  add_signal(samples, 3, 3.0 / 16, 0, 16, 12 * 16);
  add_signal(samples, 3, 5.0 / 16, 0, 16, 12 * 16);
  samples.back() = INFINITY;
  const Swept found = sweep_of(
      {.lanes = {here({.length = 16, .exclude = {{5, 5}}})}, .pulses = true, .segment = 128},
      samples);
  ASSERT_EQ(found.pulses.size(), 2);
  EXPECT_TRUE(found.pulses[0].bin == 3 && found.pulses[1].bin == 3 && found.pulses[1].row == 64);
  EXPECT_TRUE(found.status.spoiled_rows == 1 && found.status.first_spoiled_row == 255);
}

GPUDYNO_ON_EACH_PATH(Pulses);

}  // namespace
}  // namespace gpudyno::spectrum
