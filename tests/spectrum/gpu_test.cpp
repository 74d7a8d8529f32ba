// What only a GPU has: its own memory, streams, and blocks that work on a row together.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <future>

#include "device/devices.hpp"
#include "spectrum/fft/cuda/l2_halves.hpp"
#include "spectrum/support.hpp"

namespace gpudyno::spectrum {
namespace {

class GpuSpectra : public OnEachPath {
 protected:
  /// Runs on the GPU's memory and a stream of its own, with a spare row that must stay as it is.
  static Rows compute_resident(Plan& plan, const std::vector<std::byte>& samples) {
    const auto gpu = open_device("cuda:0");
    const auto queue = gpu->make_queue();
    const std::size_t count = samples.size() / sample_bytes(plan.options().format);
    const std::size_t rows = plan.rows(count);
    const std::size_t slots = plan.options().spikes_per_row;
    const Buffer input = gpu->allocate(samples.size());
    const Buffer spectra = gpu->allocate((rows + 1) * plan.bins() * sizeof(float));
    const Buffer spikes = gpu->allocate((rows + 1) * slots * sizeof(Spike));
    queue->upload(input.span(), samples.data());
    queue->fill(spectra.span(), 0xFF);
    queue->fill(spikes.span(), 0xFF);
    plan.run({input.span().pointer(), count},
             {{spectra.span().pointer<float>(), (rows + 1) * plan.bins()},
              {spikes.span().pointer<Spike>(), (rows + 1) * slots}},
             queue->native());
    Rows result{read_back<float>(*queue, spectra.span()), read_back<Spike>(*queue, spikes.span())};
    EXPECT_TRUE(std::isnan(result.spectra[rows * plan.bins()]));
    EXPECT_EQ(result.spikes[rows * slots].bin, ~0U);
    result.spectra.resize(rows * plan.bins());
    result.spikes.resize(rows * slots);
    return result;
  }
};

// Long enough to fill the ring of half-done transforms twice, and to be staged in several pieces.
TEST_P(GpuSpectra, AreTheSameFromHostAndGpuMemory) {
  const auto samples = noise(Format::cs16, (std::size_t{1} << 23) + 24);
  for (std::size_t length = 8; length <= (1U << 20); length *= 2) {
    Plan plan(
        here({.format = Format::cs16, .length = length, .threshold = 0, .spikes_per_row = 2}));
    const Rows resident = compute_resident(plan, samples);
    EXPECT_TRUE(identical(resident, compute(plan, samples))) << length;
    EXPECT_TRUE(matches_reference(plan, samples, resident, resident.spikes.size())) << length;
  }
}

// So many that each block takes several, starting at addresses of every alignment.
TEST_P(GpuSpectra, MatchTheReferenceOverManyLongTransforms) {
  for (std::size_t length = 32768; length <= (1U << 20); length *= 2) {
    const Format format = length % 3 == 1 ? Format::cu8 : Format::rs16;
    Plan plan(here({.format = format,
                    .length = length,
                    .window = Window::hann,
                    .overlap = length - 3,
                    .threshold = 0,
                    .spikes_per_row = 2}));
    const std::size_t rows = (std::size_t{40} << 20) / length + 1;
    const auto samples = noise(format, plan.samples(rows));
    const Rows first = compute_resident(plan, samples);
    EXPECT_TRUE(matches_reference(plan, samples, first, rows / 3)) << length;
    EXPECT_TRUE(identical(first, compute_resident(plan, samples))) << length;
  }
}

TEST(L2Halves, AreToldApartOnlyByAClearGapNearTheMiddle) {
  const auto halves = [](unsigned far, unsigned farther_by, unsigned unmeasured) {
    std::vector<unsigned> cycles(cuda::L2Halves::most_sms);
    for (unsigned sm = unmeasured; sm < 132; ++sm)
      cycles[sm] = 270 + sm % 50 + (sm < far ? farther_by : 0);
    return cuda::halves_by_latency(cycles);
  };
  EXPECT_FLOAT_EQ(halves(60, 190, 0).second_share, 60.0F / 132);
  EXPECT_THAT(halves(60, 190, 4).second, testing::ElementsAre(~15U, ~0U >> 4, 0, 0, 0, 0, 0, 0));
  for (const cuda::L2Halves& whole : {halves(60, 30, 0), halves(8, 900, 0), halves(60, 190, 132)}) {
    EXPECT_EQ(whole.second_share, 0);
    EXPECT_THAT(whole.second, testing::Each(0));
  }
}

TEST_P(GpuSpectra, IntegrateRowsLongerThanThePlansMemory) {
  const Options longer_than_staging{.length = 1024, .integrate = 2100, .threshold = 0};
  const Options more_parts_than_fit{.length = 6, .integrate = 70000, .threshold = 0};
  for (const Options& options : {longer_than_staging, more_parts_than_fit}) {
    Plan plan(here(options));
    const auto samples = noise(Format::cf32, plan.samples(2));
    EXPECT_TRUE(matches_reference(plan, samples, compute(plan, samples)));
    EXPECT_TRUE(matches_reference(plan, samples, compute_resident(plan, samples)));
  }
}

TEST_P(GpuSpectra, AreTheSameWhenThreadsShareTheGpu) {
  const Options options = here({.length = 1U << 18, .threshold = 0});
  const auto samples = noise(Format::cf32, std::size_t{1} << 22);
  const auto compute_alone = [&] {
    Plan plan(options);
    return compute_resident(plan, samples);
  };
  const Rows expected = compute_alone();
  std::array<std::future<Rows>, 4> together;
  for (auto& rows : together) rows = std::async(std::launch::async, compute_alone);
  for (auto& rows : together) EXPECT_TRUE(identical(rows.get(), expected));
}

INSTANTIATE_TEST_SUITE_P(On, GpuSpectra, testing::Values("cuda", "portable"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpudyno::spectrum
