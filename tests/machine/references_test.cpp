// The checks that are a group's own must be able to fail.
#include <gmock/gmock.h>

#include "core/units.hpp"
#include "machine/benchmarks/arithmetic/reference.hpp"
#include "machine/benchmarks/memory/kernels.hpp"
#include "machine/benchmarks/memory/reads.hpp"
#include "machine/benchmarks/transfer/route.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace gpudyno {
namespace {

template <typename T>
void expect_a_missing_step_to_show() {
  std::vector<T> untouched = chain_starts<T>();
  untouched.pop_back();
  EXPECT_TRUE(check_chain_ends(untouched, 0).right());
  EXPECT_FALSE(check_chain_ends(untouched, 1).right());
}

TEST(Chains, AMissingStepShowsInEveryType) {
  expect_a_missing_step_to_show<float>();
  expect_a_missing_step_to_show<double>();
  expect_a_missing_step_to_show<HalfPair>();
  expect_a_missing_step_to_show<u32>();
}

TEST(Chains, AMissingRoundShowsAfterMany) {
  std::vector<float> x = chain_starts<float>();
  const float c = x.back();
  x.pop_back();
  for (unsigned step = 0; step < 1000 * STEPS_A_ROUND; ++step) {
    for (float& value : x) value = std::fma(value, value, c);
  }
  EXPECT_TRUE(check_chain_ends(x, 1000 * STEPS_A_ROUND).right());
  EXPECT_FALSE(check_chain_ends(x, 1001 * STEPS_A_ROUND).right());
}

TEST(Halves, ConvertExactlyAndRoundToEven) {
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    ASSERT_EQ(double_to_half(half_to_double(bits)), bits);
  }
  EXPECT_EQ(double_to_half(-2), 0xc000);
  EXPECT_EQ(double_to_half(1 + 0x1p-11), 0x3c00);
  EXPECT_EQ(double_to_half(1 + 0x3p-11), 0x3c02);
  EXPECT_EQ(double_to_half(2 - 0x1p-12), 0x4000);
}

class Checks : public OnEachDevice {};
GPUDYNO_ON_EACH_DEVICE(Checks);

TEST_P(Checks, AReadNoticesOneChangedWord) {
  Recorder recorder;
  Bench bench(*device, {.quick = true}, recorder);
  const Buffer array = device->allocate(MiB);
  bench.data().fill(array.span(), 1);
  const TileReader reader(bench, *device->load(memory_program()), array.span(), 1);
  bench.data().poison(array.span().part(MiB - 4, 4));
  bench.measure({reader.whole_array_case(), reader.working_set_case(MiB)});
  EXPECT_EQ(std::ranges::count(recorder.measurements, Status::wrong, &Measurement::status), 2);
}

TEST_P(Checks, ATransferThatStopsShortIsWrong) {
  const auto host = open_device("cpu");
  const Route route(*host, *device, HostMemory::pinned, MiB);
  for (const Direction direction : {Direction::upload, Direction::download}) {
    route.reset(direction, MiB);
    route.start(direction, MiB - 4, *queue);
    queue->finish();
    EXPECT_THAT(route.check(direction, MiB).fault, testing::HasSubstr("element 262143"));
  }
}

}  // namespace
}  // namespace gpudyno
