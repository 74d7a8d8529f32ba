#include "spectrum/stream/overview.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "spectrum/stream/tally.hpp"

namespace gpudyno::spectrum {
namespace {

const RecordingInfo complex_recording{.encoding = {.complex = true}};

TEST(Overview, OneBinOfOneRowSurvivesShrinkingInAnyOrder) {
  const Options options{.length = 2048};
  Overview overview(Axes(complex_recording, options, 0), options);
  const std::vector<Spike> spikes(100);
  for (const std::uint64_t hundred : {3, 0, 12, 7, 1, 2, 4, 5, 6, 8, 9, 10, 11}) {
    std::vector<float> spectra(100 * 2048, 1);
    if (hundred == 3) spectra[45 * 2048 + 2047] = 1301;
    overview.add({0, 100 * hundred, 100, spectra, spikes});
  }
  const Picture picture = overview.picture();
  EXPECT_EQ(picture.rows_per_line, 4);
  EXPECT_EQ(picture.bins_per_column, 2);
  ASSERT_EQ(picture.waterfall.size(), 325 * 1024);
  // The last bin is the frequency just below the centre.
  EXPECT_EQ(picture.waterfall[345 / 4 * 1024 + 511], 1301);
  EXPECT_EQ(std::ranges::count(picture.waterfall, 1), picture.waterfall.size() - 1);
  EXPECT_EQ(picture.mean[511], 2);
  EXPECT_EQ(picture.mean[512], 1);
}

TEST(Overview, UndoesShiftAndDecibelsAndSkipsSpoiledRows) {
  const Options options{.length = 5, .decibels = true, .shift = true};
  Overview overview(Axes(complex_recording, options, 0), options);
  const std::vector<float> spectra{0, 10, 20, 30, 40, NAN, NAN, NAN, NAN, NAN};
  const std::vector<Spike> spikes{{}, {0, NAN}};
  overview.add({0, 0, 2, spectra, spikes});
  const Picture picture = overview.picture();
  for (std::size_t column = 0; column < 5; ++column) {
    EXPECT_NEAR(std::log10(picture.mean[column]), column, 1e-5);
    EXPECT_EQ(picture.waterfall[5 + column], 0);
  }
}

TEST(Tally, CountsAFloodAndKeepsItsTop) {
  std::vector<Spike> spikes(5 * Strongest<Hit>::kept);
  for (std::size_t row = 0; row < spikes.size(); ++row) {
    spikes[row] = {1, static_cast<float>(1 + row * 7 % spikes.size())};
  }
  Tally tally;
  tally.add(hits_in_slots({.count = spikes.size(), .spikes = spikes}));
  LaneResult search{Axes(complex_recording, {}, 0)};
  tally.finish(search, [](const std::string& warning) { ADD_FAILURE() << warning; });
  EXPECT_EQ(search.spikes, spikes.size());
  ASSERT_EQ(search.strongest.size(), Strongest<Hit>::kept);
  for (std::size_t i = 0; i < Strongest<Hit>::kept; ++i) {
    ASSERT_EQ(search.strongest[i].power, spikes.size() - i);
  }
}

}  // namespace
}  // namespace gpudyno::spectrum
