#include "machine/views/terminal.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "support/results.hpp"

namespace gpudyno {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Result power_sweep() {
  Result result = result_with({});
  for (const char* variant : {"plain", "fma", "split", "wide"}) {
    for (const std::int64_t threads : {256, 1024}) {
      Measurement& one = result.measurements.emplace_back(
          one_second_of({"powerspectrum.kernel", variant, {{"threads", threads}}}, 3e12, 75e10));
      one.set_limit(3.05e12, LimitKind::measured);
      one.error = {1.25, 0.3};
    }
  }
  result.measurements.front().headline = true;
  Measurement& last = result.measurements.back();
  last = {last.host, last.device, last.subject, Status::skipped, "too many threads"};
  return result;
}

TEST(Terminal, TheDefaultViewHasHeadlinesAlone) {
  const std::string text = render_machine(power_sweep(), {});
  EXPECT_THAT(text, ContainsRegex("plain, 256 threads +3000 GB/s .* 98.4% +3050 GB/s measured"));
  EXPECT_THAT(text, Not(HasSubstr("split")));
}

TEST(Terminal, ASweepShowsEveryFigureAndWhatCouldNotRun) {
  Result result = power_sweep();
  result.series = {"powerspectrum.kernel"};
  const std::string text = render_machine(result, {});
  EXPECT_THAT(text, ContainsRegex("1024 +1.00 s +3000 +750 +98.4% +1.25 +N/A\n"));
  EXPECT_THAT(text, HasSubstr("N/A: too many threads"));
}

TEST(Terminal, FitsEightyColumns) {
  Result result = power_sweep();
  result.series = {"powerspectrum.kernel"};
  std::istringstream lines(render_machine(result, {.columns = 80}));
  for (std::string line; std::getline(lines, line);) EXPECT_LE(text_width(line), 80) << line;
}

TEST(Terminal, NamesCannotSteerIt) {
  Result result = power_sweep();
  result.devices.front().spec.name =
      "\x1b[2J\xc2\x9b"
      "1m µ";
  EXPECT_THAT(render_machine(result, {}), HasSubstr("?[2J?1m µ"));
  EXPECT_THAT(render_machine(result, {}), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace gpudyno
