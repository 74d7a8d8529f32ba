#include "measure/seeded_data.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/units.hpp"
#include "support/devices.hpp"

namespace gpudyno {
namespace {

class SeededArrays : public OnEachDevice {};
GPUDYNO_ON_EACH_DEVICE(SeededArrays);

TEST_P(SeededArrays, MatchTheHostAtAnyLength) {
  SeededData data(*device, *queue);
  for (const std::size_t count : {1, 2, 7, 1025, 70001}) {
    const Buffer buffer = device->allocate(count * sizeof(float));
    data.fill(buffer.span(), 9);
    const std::vector<float> values = read_back<float>(*queue, buffer.span());
    for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(values[i], seeded_float(9, i)) << i;
    EXPECT_TRUE(data.check(buffer.span(), seeded(9), 0).right());
    EXPECT_FALSE(data.check(buffer.span(), seeded(8), 0).right());
  }
}

TEST_P(SeededArrays, OneSpoiledElementIsFoundAnywhere) {
  constexpr std::size_t count = 70001;
  SeededData data(*device, *queue);
  const Buffer buffer = device->allocate(count * sizeof(float));
  for (const std::size_t index : {0, 255, 65536, 70000}) {
    const float right = seeded_float(9, index);
    for (const float spoiled : {std::nextafter(right, 2.0F), std::nanf(""), HUGE_VALF, 1e30F}) {
      data.fill(buffer.span(), 9);
      queue->upload(buffer.span().part(index * sizeof(float), sizeof(float)), &spoiled);
      EXPECT_THAT(data.check(buffer.span(), seeded(9), 0.5).fault,
                  testing::StartsWith("element " + std::to_string(index) + " is"));
    }
  }
}

TEST_P(SeededArrays, IndicesGoPast32Bits) {
  constexpr u64 count = (u64{1} << 32) + 1024;
  const Spec& spec = device->spec();
  if (!spec.gpu || device->free_bytes() < 20 * GiB ||
      spec.largest_buffer_bytes.value_or(UINT64_MAX) < count * sizeof(float)) {
    GTEST_SKIP() << "it needs a GPU with 20 GiB free";
  }
  SeededData data(*device, *queue);
  const Buffer buffer = device->allocate(count * sizeof(float));
  const Span last = buffer.span().part((count - 1) * sizeof(float), sizeof(float));
  data.fill(buffer.span(), 9);
  EXPECT_EQ(read_back<float>(*queue, last).front(), seeded_float(9, count - 1));
  data.poison(last);
  EXPECT_THAT(data.check(buffer.span(), seeded(9), 0).fault,
              testing::HasSubstr(std::to_string(count - 1)));
}

TEST(ExactReference, AgreesWithDoubles) {
  EXPECT_TRUE(rc::check([](u32 seed, u32 index, std::int8_t nudge) {
    const auto agrees = [&](const Formula& formula, double first, double second) {
      const float value = static_cast<float>(first + second) * (1 + 0x1p-23F * nudge);
      const double expected = ulps_off(value, first + second, std::abs(first) + std::abs(second));
      return std::abs(exact_ulps_off(value, formula, index) - expected) <= 1e-6 * expected;
    };
    const double re = seeded_float(seed, 2 * u64{index});
    const double im = seeded_float(seed, 2 * u64{index} + 1);
    RC_ASSERT(agrees(power_of(seed), re * re, im * im));
    RC_ASSERT(agrees(weighted_sum(0.625F, seed, -1, seed + 1), 0.625 * seeded_float(seed, index),
                     -seeded_float(seed + 1, index)));
  }));
}

}  // namespace
}  // namespace gpudyno
