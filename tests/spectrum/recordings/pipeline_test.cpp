#include "spectrum/stream/pipeline.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "core/format.hpp"
#include "core/seeded.h"
#include "spectrum/recordings/inputs.hpp"
#include "support/devices.hpp"

namespace gpudyno::spectrum {
namespace {

struct Computed {
  std::vector<float> spectra;
  std::vector<std::uint32_t> bins;
};

class Streaming : public OnEachDevice {
 protected:
  static std::string cs8_noise(std::size_t samples) {
    std::string bytes(2 * samples, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<char>(seeded_integer(7, i));
    return bytes;
  }

  Options lane(std::size_t length, std::size_t overlap, std::size_t integrate) {
    return {.device = device->spec().id,
            .format = Format::cs8,
            .length = length,
            .overlap = overlap,
            .integrate = integrate,
            .threshold = 0,
            .spikes_per_row = 2};
  }

  static Computed at_once(const Options& options, std::string_view bytes) {
    Plan plan(options);
    const std::size_t rows = plan.rows(bytes.size() / 2);
    Computed computed{std::vector<float>(rows * plan.bins())};
    std::vector<Spike> spikes(rows * options.spikes_per_row);
    plan.run({bytes.data(), bytes.size() / 2}, {computed.spectra, spikes});
    plan.wait();
    for (const Spike& spike : spikes) computed.bins.push_back(spike.bin);
    return computed;
  }

  /// Checks the pipeline against one call for each lane on all the samples.
  void expect_same_as_at_once(const StreamJob& job, const std::string& bytes, bool pipe,
                              double tolerance) {
    const TestInput input(bytes, pipe);
    Recording recording({.name = input.name(), .format = "cs8"}, [](const std::string&) {});
    std::vector<Computed> streamed(job.lanes.size());
    const auto collect = [&](const RowBatch& rows, Steps& steps) {
      steps.emplace_back([&lane = streamed[rows.lane], rows] {
        EXPECT_EQ(rows.first, lane.bins.size() / 2);
        lane.spectra.insert(lane.spectra.end(), rows.spectra.begin(), rows.spectra.end());
        for (const Spike& spike : rows.spikes) lane.bins.push_back(spike.bin);
      });
    };
    const std::uint64_t samples =
        BlockPipeline(recording, *device, job).run({[](auto&&...) {}, collect, [](auto) {}});

    const std::string chosen = bytes.substr(2 * job.first_sample, 2 * job.most_samples);
    EXPECT_EQ(samples, chosen.size() / 2);
    for (std::size_t i = 0; i < job.lanes.size(); ++i) {
      const Computed expected = at_once(job.lanes[i], chosen);
      ASSERT_EQ(streamed[i].bins, expected.bins);
      const auto close = [&](float a, float b) { return std::abs(a - b) <= tolerance * b; };
      ASSERT_TRUE(std::ranges::equal(streamed[i].spectra, expected.spectra, close));
    }
  }
};

TEST_P(Streaming, RowsDoNotDependOnBlocksThreadsOrPipes) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 120 && !HasFailure(); ++trial) {
    const std::size_t samples = 1 + random() % 3000;
    StreamJob job{.with_spectra = true,
                  .first_sample = random() % 2 * random() % samples,
                  .most_samples = random() % 4000,
                  .threads = 1 + random() % 5,
                  .block_bytes = std::size_t{2} << random() % 11};
    for (std::size_t lanes = 1 + random() % 3; lanes > 0; --lanes) {
      const std::size_t length = std::size_t{8} << random() % 6;
      const std::size_t overlap = random() % 2 == 0 ? 0 : random() % length;
      job.lanes.push_back(lane(length, overlap, 1 + random() % 3));
    }
    SCOPED_TRACE(formatted("trial {}", trial));
    expect_same_as_at_once(job, cs8_noise(samples), trial % 2 == 0, 0);
  }
}

TEST_P(Streaming, RowsLongerThanABlockAreSummedInPieces) {
  const std::string bytes = cs8_noise(4'700'000);
  const StreamJob job{.lanes = {lane(1024, 24, 2300), lane(256, 0, 1000)},
                      .with_spectra = true,
                      .most_samples = bytes.size(),
                      .threads = 2};
  expect_same_as_at_once(job, bytes, true, 1e-5);
}

TEST_P(Streaming, AWorkersErrorReachesTheCaller) {
  const std::string bytes = cs8_noise(100'000);
  const TestInput input(bytes, false);
  Recording recording({.name = input.name(), .format = "cs8"}, [](const std::string&) {});
  BlockPipeline pipeline(
      recording, *device,
      {.lanes = {lane(64, 0, 1)}, .most_samples = 100'000, .threads = 4, .block_bytes = 128});
  const auto fail_midway = [](const RowBatch& rows, Steps&) {
    if (rows.first == 700) throw Error(Error::Kind::failure, "midway");
  };
  std::uint64_t done = 0;
  EXPECT_THROW(pipeline.run({[](auto&&...) {}, fail_midway, [&](auto count) { done = count; }}),
               Error);
  EXPECT_EQ(done, 700 * 64);
}

INSTANTIATE_TEST_SUITE_P(On, Streaming, testing::Values("cpu", "cuda"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpudyno::spectrum
