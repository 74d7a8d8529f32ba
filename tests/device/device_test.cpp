#include <gmock/gmock.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "gpudyno/error.hpp"
#include "measure/seeded_data.hpp"
#include "support/devices.hpp"

namespace gpudyno {
namespace {

class Devices : public OnEachDevice {};
GPUDYNO_ON_EACH_DEVICE(Devices);

TEST_P(Devices, MoveBytesBetweenPartsOfBuffers) {
  std::vector<std::uint8_t> bytes(200);
  std::iota(bytes.begin(), bytes.end(), 0);
  const Buffer first = device->allocate(200);
  const Buffer second = device->allocate(8);
  queue->upload(first.span(), bytes.data());
  queue->fill(second.span(), 9);
  queue->copy(second.span().part(2, 3), first.span().part(101, 3));
  queue->fill(second.span().part(7, 1), 1);
  EXPECT_THAT(read_back<std::uint8_t>(*queue, second.span()),
              testing::ElementsAre(9, 9, 101, 102, 103, 9, 9, 1));
  EXPECT_THROW(static_cast<void>(first.span().part(199, 2)), Error);
}

TEST_P(Devices, KernelsTakePartsOfBuffers) {
  const Buffer buffer = device->allocate(8192);
  SeededData data(*device, *queue);
  queue->fill(buffer.span(), 0);
  data.fill(buffer.span().part(4096, 4096), 5);
  const std::vector<float> values = read_back<float>(*queue, buffer.span());
  EXPECT_EQ(values[1023], 0);
  EXPECT_EQ(values[1024], seeded_float(5, 0));
}

TEST_P(Devices, SayWhenMemoryRunsOut) {
  EXPECT_THAT([&] { device->allocate(std::size_t{1} << 50); },
              testing::Throws<Error>(testing::Property(&Error::kind, Error::Kind::out_of_memory)));
}

TEST_P(Devices, AGateThatIsKeptWaitingGivesNoTime) {
  if (device->spec().is_cpu()) GTEST_SKIP() << "the CPU has no gate";
  const Buffer buffer = device->allocate(4096);
  const auto late = [&] {
    queue->fill(buffer.span(), 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    queue->fill(buffer.span(), 1);
  };
  EXPECT_EQ(queue->time(late, Gate::closed), std::nullopt);
  EXPECT_GT(queue->time(late, Gate::open).value(), 0);
}

TEST_P(Devices, AGateOpensWhenTheWorkThrows) {
  const Buffer buffer = device->allocate(4);
  EXPECT_THROW(queue->time([] { throw Error(Error::Kind::failure, ""); }, Gate::closed), Error);
  queue->fill(buffer.span(), 1);
  EXPECT_EQ(read_back<u32>(*queue, buffer.span()).front(), 0x01010101U);
}

TEST(Blocks, ShareEveryItemOnce) {
  for (const std::uint64_t items : {0ULL, 5ULL, 4097ULL, (1ULL << 32) + 3}) {
    std::uint64_t next = 0;
    for (std::uint64_t index = 0; index < 7; ++index) {
      const Range range = Block{index, 7}.share(items, 1024);
      EXPECT_EQ(range.begin, next);
      next = range.end;
    }
    EXPECT_EQ(next, items);
  }
}

}  // namespace
}  // namespace gpudyno
