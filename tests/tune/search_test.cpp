#include <gmock/gmock.h>

#include <cmath>

#include "gpudyno/error.hpp"
#include "tune/search/schedule.hpp"

namespace gpudyno::tune {
namespace {

SearchSpace cube(int parameters, const std::string& values) {
  Scope scope;
  for (const char name : std::string("abcdefghi", parameters)) {
    scope.push_back({std::string(1, name), Expression(values, {}, "").evaluate({}).items()});
  }
  return {scope, "here"};
}

TEST(Space, HoldsJustWhatMeetsEveryCondition) {
  const SearchSpace space = cube(3, "range(7)");
  const std::vector<Expression> conditions{{"c != 0", space.parameters(), ""},
                                           {"a % c == 0", space.parameters(), ""}};
  std::vector<Configuration> expected;
  for (Configuration one = 0; one < space.combinations(); ++one) {
    const std::size_t c = space.digit(one, 2);
    if (c != 0 && space.digit(one, 0) % c == 0) expected.push_back(one);
  }
  EXPECT_EQ(valid_configurations(space, {}, conditions, "here"), expected);
  EXPECT_THROW(valid_configurations(cube(5, "range(99)"), {}, {}, "here"), Error);
  EXPECT_THROW(cube(9, "range(99)"), Error);
}

TEST(SearchBudget, IsATimeACountOrAShare) {
  EXPECT_EQ(parse_budget("1.5m", 50).seconds, 90);
  EXPECT_EQ(parse_budget("200", 50).tries, 200U);
  EXPECT_EQ(parse_budget("5%", 50).tries, 3U);
  for (const char* bad : {"0", "-3s", "2.5", "nan", "1e99", "3 days", " "}) {
    EXPECT_THROW(parse_budget(bad, 50), Error) << bad;
  }
}

TEST(Schedule, GivenTimeHandsOutEachOnceAndNothingThatWasResumed) {
  const SearchSpace space = cube(3, "range(4)");
  const auto valid = valid_configurations(space, {}, {}, "here");
  for (const SearchBudget budget : {SearchBudget{}, SearchBudget{.seconds = 60}}) {
    Schedule schedule(space, valid, budget, 1);
    std::vector<Configuration> seen{0, 9};
    for (const Configuration earlier : seen) schedule.learn(earlier, 1);
    while (const std::optional<Configuration> next = schedule.next()) {
      seen.push_back(*next);
      schedule.learn(*next, *next % 3 == 0 ? std::nullopt : std::optional(1.0 + *next));
    }
    EXPECT_THAT(seen, testing::UnorderedElementsAreArray(valid));
  }
}

TEST(Schedule, FindsTheOneBestOfThousandsInAHundredTries) {
  const SearchSpace space = cube(4, "range(1, 8)");
  const auto valid = valid_configurations(space, {}, {}, "here");
  const auto seconds = [&](Configuration one) {
    const auto digit = [&](int i) { return static_cast<double>(space.digit(one, i)); };
    return 1 + 0.2 * (std::abs(digit(0) - 5) + std::abs(digit(1) + digit(2) - 7) +
                      std::abs(digit(2) - 4) + std::abs(digit(3) - 2));
  };
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Schedule schedule(space, valid, {.tries = 100}, seed);
    std::vector<double> times;
    while (const std::optional<Configuration> next = schedule.next()) {
      schedule.learn(*next, times.emplace_back(seconds(*next)));
    }
    EXPECT_EQ(times.size(), 100U);
    EXPECT_EQ(std::ranges::min(times), 1);
  }
}

}  // namespace
}  // namespace gpudyno::tune
