#include "core/units.hpp"

#include <gtest/gtest.h>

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

TEST(Units, DurationsNeedAPositiveNumberAndAKnownUnit) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("1.5h"), 5400);
  EXPECT_EQ(parse_duration("10m"), 600);
  for (const char* bad : {"", "m", "0s", "-1s", "10x", "nan", "1e999"}) {
    EXPECT_THROW(parse_duration(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace gpudyno
