#include "view/csv.hpp"

#include <gmock/gmock.h>

#include "support/results.hpp"

namespace gpudyno {
namespace {

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csv_text("node7"), "node7");
  EXPECT_EQ(csv_text("=cmd()"), "'=cmd()");
  EXPECT_EQ(csv_text(" @x"), "' @x");
  EXPECT_EQ(csv_text("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(csv_text("a\nb"), "a?b");
}

TEST(Csv, AWrongResultHasNoRate) {
  Measurement wrong = one_second_of({"memory.copy", "vector"}, 1000);
  wrong.status = Status::wrong;
  wrong.seconds.reset();
  wrong.reason = "off";
  std::string text;
  write_csv(result_with({wrong}), [&](std::string_view piece) { text += piece; });
  EXPECT_THAT(text, testing::EndsWith(
                        "node,cuda:0,GPU,memory.copy,vector,,wrong,,,,,1000,0,,,,,,,,off,,,\n"));
}

}  // namespace
}  // namespace gpudyno
