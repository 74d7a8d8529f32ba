#include "machine/run/selection.hpp"

#include <gmock/gmock.h>

#include "gpudyno/error.hpp"

namespace gpudyno {
namespace {

std::vector<std::string> selected(const std::vector<std::string>& names, bool full = false) {
  const Catalog groups{{"a", {"a.x"}, {"a.y"}}, {"b", {}, {"b.z"}}};
  std::vector<std::string> all;
  for (const auto& [group, benchmarks] : select_benchmarks(groups, names, full)) {
    all.insert(all.end(), benchmarks.begin(), benchmarks.end());
  }
  return all;
}

TEST(Selection, NamesWidenOrNarrowTheHeadlines) {
  using testing::ElementsAre;
  EXPECT_THAT(selected({}), ElementsAre("a.x"));
  EXPECT_THAT(selected({}, true), ElementsAre("a.x", "a.y", "b.z"));
  EXPECT_THAT(selected({"a", "a.x"}), ElementsAre("a.x", "a.y"));
  EXPECT_THAT(selected({"b", "a.y"}, true), ElementsAre("a.y", "b.z"));
}

TEST(Selection, AnUnknownNameGetsTheKnownOnes) {
  EXPECT_THAT([] { selected({"c"}); }, testing::ThrowsMessage<Error>(testing::HasSubstr("a, b")));
  EXPECT_THAT([] { selected({"a.z"}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("a.x, a.y")));
}

}  // namespace
}  // namespace gpudyno
