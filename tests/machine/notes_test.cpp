#include "machine/verdict/notes.hpp"

#include <gmock/gmock.h>

#include "support/results.hpp"

namespace gpudyno {
namespace {

using testing::HasSubstr;

Measurement fma_rate(const char* type, std::uint64_t flops) {
  return one_second_of({"arithmetic.fma", "chains", {{"type", type}}}, 0, flops);
}

/// Against a copy rate of 1000 bytes per second.
Measurement power_kernel(const char* variant, std::int64_t threads, std::uint64_t bytes) {
  Measurement kernel =
      one_second_of({"powerspectrum.kernel", variant, {{"threads", threads}}}, bytes, bytes / 4);
  kernel.seconds = {1000.0 / bytes, 999.0 / bytes, 1001.0 / bytes, 6};
  kernel.bytes = 1000;
  kernel.flops = 250;
  kernel.set_limit(1000, LimitKind::measured);
  return kernel;
}

std::string last_note(std::vector<Measurement> measurements) {
  return notes_on(result_with(std::move(measurements))).back().text;
}

TEST(Notes, GiveThePrecisionRatio) {
  EXPECT_THAT(last_note({fma_rate("f32", 6400), fma_rate("f64", 100)}), HasSubstr("1:64.0"));
}

TEST(Notes, NameTheBestGeometryAndItsTies) {
  EXPECT_THAT(last_note({power_kernel("plain", 32, 200), power_kernel("wide", 256, 990),
                         power_kernel("wide", 512, 989)}),
              HasSubstr("wide at 256 threads, tied with 1 more."));
}

TEST(Notes, SayWhichLimitBinds) {
  EXPECT_THAT(last_note({fma_rate("f32", 10000), power_kernel("wide", 256, 990)}),
              HasSubstr("Memory binds"));
  EXPECT_THAT(last_note({fma_rate("f32", 105), power_kernel("wide", 256, 400)}),
              HasSubstr("Arithmetic binds"));
  EXPECT_THAT(last_note({fma_rate("f32", 10000), power_kernel("wide", 256, 200)}),
              HasSubstr("Neither"));
}

}  // namespace
}  // namespace gpudyno
