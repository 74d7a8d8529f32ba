#include "result/saved.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "gpudyno/error.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/verdict/judge.hpp"
#include "machine/views/compare/views.hpp"
#include "machine/views/report_page.hpp"
#include "machine/views/terminal.hpp"
#include "result/json.hpp"
#include "result/merge.hpp"

namespace gpudyno {
namespace {

std::vector<Result> recorded_results() {
  return read_results(
      {GPUDYNO_EXAMPLE_RESULTS "/h100.json", GPUDYNO_EXAMPLE_RESULTS "/h100-burn.json"},
      is_about_operations);
}

TEST(SavedResults, JudgingAgainChangesNothing) {
  Result result = merge_results(recorded_results());
  result.devices.back().sensors->highest_clock_hz = 2.4e9;
  judge_machine(result);
  const std::string once = result_to_json(result);
  EXPECT_THAT(once, testing::HasSubstr("\"boost\""));
  result = merge_results({result_from_json(once)});
  judge_machine(result);
  EXPECT_EQ(result_to_json(result), once);
}

/// Replaces the values of a few of the lines that hold a plain one.
std::string with_odd_values(std::string text) {
  for (int count = 0; count < 3; ++count) {
    const std::size_t colon =
        text.find("\": ", *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size())));
    if (colon == std::string::npos || text[colon + 3] == '{' || text[colon + 3] == '[') continue;
    const std::size_t start = colon + 3;
    const bool quoted = text[start] == '"';
    const std::size_t end =
        quoted ? text.find('"', start + 1) + 1 : text.find_first_of(",\n", start);
    text.replace(start, end - start,
                 quoted ? *rc::gen::element<std::string>("\"\"", "null", "\"cpu\"", "\"wrong\"")
                        : *rc::gen::element<std::string>("0", "-1", "1", "null", "1e308", "1e-308",
                                                         "2147483647"));
  }
  return text;
}

TEST(SavedResults, OddValuesAreRefusedOrShown) {
  const Result sound = merge_results(recorded_results());
  const std::string text = result_to_json(sound);
  EXPECT_TRUE(rc::check([&] {
    std::vector<Result> both{sound};
    try {
      make_consistent(both.emplace_back(result_from_json(with_odd_values(text))),
                      is_about_operations);
    } catch (const Error& error) {
      RC_ASSERT(error.kind() == Error::Kind::input);
      return;
    }
    RC_ASSERT(!comparison_to_terminal(compare(both, {"a", "b"}, 0.9), {}).empty());
    Result odd = merge_results({both.back()});
    judge_machine(odd);
    RC_ASSERT(render_machine(odd, {}).find("Verdict") != std::string::npos);
    RC_ASSERT(render_machine_page(odd).find("Verdict") != std::string::npos);
  }));
}

}  // namespace
}  // namespace gpudyno
