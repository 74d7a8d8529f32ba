#include "result/json.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "gpudyno/error.hpp"
#include "support/results.hpp"

namespace gpudyno {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(ResultJson, ReadsTheContractsExample) {
  const Result result = result_from_json(R"({
    "schema": 1, "version": "0.1.0", "command": "run", "complete": true, "verdict": "pass",
    "hosts": [{"name": "node7"}], "from-a-later-version": [1],
    "devices": [{"host": "node7", "id": "cuda:0", "name": "NVIDIA H100 80GB HBM3"}],
    "measurements": [{
      "host": "node7", "device": "cuda:0", "benchmark": "memory.copy", "variant": "vector",
      "params": {"bytes": 2147483648}, "status": "ok",
      "seconds": {"median": 0.001411, "low": 0.001409, "high": 0.001413, "samples": 12},
      "bytes": 4294967296, "flops": 0,
      "limit": {"share": 0.908, "value": 3.352e12, "kind": "rated"},
      "error": {"max_ulp": 0, "rms_ulp": 0}}],
    "findings": []})");
  ASSERT_EQ(result.measurements.size(), 1);
  const Measurement& copy = result.measurements.front();
  EXPECT_EQ(copy.subject.integer("bytes"), 2147483648);
  EXPECT_NEAR(copy.bandwidth() / copy.limit->value, 0.908, 0.001);
}

TEST(ResultJson, LeavesOutWhatIsUnknown) {
  const std::string text = result_to_json(result_with({one_second_of({"memory.read"}, 8)}));
  for (const char* absent : {"null", "limit", "uuid", "reason", "clock_hz"}) {
    EXPECT_THAT(text, Not(HasSubstr(absent)));
  }
}

TEST(ResultJson, AnyNameAndParamSurviveARoundTrip) {
  EXPECT_TRUE(rc::check([](const std::string& name, std::int64_t whole, std::uint32_t bytes) {
    const Params params{{"whole", whole}, {"real", 0.5}, {"text", name}};
    const std::string text =
        result_to_json(result_with({one_second_of({"a.b", name, params}, bytes)}));
    const Result back = result_from_json(text);
    RC_ASSERT(result_to_json(back) == text);
    RC_ASSERT(back.measurements.front().subject.integer("whole").value() == whole);
  }));
}

TEST(ResultJson, NamesTheFieldThatIsWrong) {
  std::string text = result_to_json(result_with({one_second_of({"memory.read"}, 8)}));
  text.replace(text.find("\"ok\""), 4, "\"fine\"");
  EXPECT_THAT([&] { result_from_json(text); },
              testing::ThrowsMessage<Error>(HasSubstr("measurements[0].status")));
}

}  // namespace
}  // namespace gpudyno
