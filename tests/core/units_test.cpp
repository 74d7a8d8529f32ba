#include "core/units.hpp"

#include <gtest/gtest.h>

#include "core/option_values.hpp"
#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

TEST(Units, ReadAsPeopleWriteThem) {
  EXPECT_EQ(format_bytes(8), "8 B");
  EXPECT_EQ(format_bytes(256 * MiB), "256 MiB");
  EXPECT_EQ(format_bytes(1536 * MiB), "1.50 GiB");
  EXPECT_EQ(format_bandwidth(3.3523e12), "3352 GB/s");
  EXPECT_EQ(format_si(6.69e13, "FLOP/s"), "66.9 TFLOP/s");
  EXPECT_EQ(format_seconds(0.001411), "1.41 ms");
  EXPECT_EQ(format_share(0.908), "90.8%");
}

TEST(Units, RoundingCarriesIntoTheNextUnit) {
  EXPECT_EQ(format_number(9.997), "10.0");
  EXPECT_EQ(format_seconds(0.9997e-3), "1.00 ms");
  EXPECT_EQ(format_si(999.7e9, "Hz"), "1.00 THz");
}

TEST(Units, TimesNeedAPositiveNumberAndAKnownUnit) {
  EXPECT_EQ(parse_seconds("--for", "90"), 90);
  EXPECT_EQ(parse_seconds("--for", "1.5 H"), 5400);
  EXPECT_EQ(parse_seconds("--for", "10m"), 600);
  EXPECT_EQ(parse_seconds("--for", "250us"), 250e-6);
  for (const char* bad : {"", "m", "0s", "-1s", "10x", "nan", "1e999", "2M", "1 0s"}) {
    EXPECT_THROW(parse_seconds("--for", bad), Error) << bad;
  }
}

TEST(Units, APercentageIsExactlyItsFraction) {
  for (int percent = 0; percent <= 100; ++percent) {
    EXPECT_EQ(read_share(std::to_string(percent) + "%"), percent / 100.0);
  }
  for (const char* bad : {"", "%", "95", "101%", "-1%", "nan"})
    EXPECT_FALSE(read_share(bad)) << bad;
}

}  // namespace
}  // namespace gpudyno
