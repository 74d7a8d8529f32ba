#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "spectrum/support.hpp"

namespace gpudyno::spectrum {
namespace {

std::string refusal(const std::function<void()>& attempt, Error::Kind kind = Error::Kind::input) {
  try {
    attempt();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  return "nothing was thrown";
}

std::string plan_refusal(const Options& options, Error::Kind kind = Error::Kind::input) {
  return refusal([&] { const Plan plan(options); }, kind);
}

using testing::HasSubstr;

TEST(SpectrumPlan, NamesTheOptionThatIsWrong) {
  EXPECT_THAT(plan_refusal({.length = 1}), HasSubstr("length must be from 2 to 16777216, not 1"));
  EXPECT_THAT(plan_refusal({.length = max_length + 1}), HasSubstr("length"));
  EXPECT_THAT(plan_refusal({.overlap = 1024}), HasSubstr("overlap must be from 0 to 1023"));
  EXPECT_THAT(plan_refusal({.integrate = 0}), HasSubstr("integrate"));
  EXPECT_THAT(plan_refusal({.scale = Scale::density, .sample_rate = 0}), HasSubstr("sample rate"));
  EXPECT_THAT(plan_refusal({.threshold = -1}), HasSubstr("threshold"));
  EXPECT_THAT(plan_refusal({.threshold = std::nan("")}), HasSubstr("threshold"));
  EXPECT_THAT(plan_refusal({.spikes_per_row = 65}), HasSubstr("spikes a row"));
  EXPECT_THAT(plan_refusal({.exclude = {{5, 1024}}}), HasSubstr("last excluded bin"));
  EXPECT_THAT(plan_refusal({.exclude = {{5, 4}}}), HasSubstr("first excluded bin"));
  EXPECT_THAT(plan_refusal({.threads = -1}), HasSubstr("threads"));
}

TEST(SpectrumPlan, NamesADeviceThatItCannotUse) {
  for (const char* id : {"gpu", "cuda", "cuda:", "cuda:-1", "cuda:0x"}) {
    EXPECT_THAT(plan_refusal({.device = id}), HasSubstr(std::string("not on '") + id));
  }
  EXPECT_THAT(plan_refusal({.device = "opencl:0"}, Error::Kind::unsupported), HasSubstr("cuda:N"));
  EXPECT_NE(plan_refusal({.device = "cuda:999"}, Error::Kind::unavailable), "nothing was thrown");
}

TEST(SpectrumPlan, CountsWholeRows) {
  const Plan plan({.format = Format::rf32, .length = 16, .overlap = 6, .integrate = 3});
  EXPECT_EQ(plan.bins(), 9U);
  EXPECT_EQ(plan.row_step(), 30U);
  EXPECT_EQ(plan.samples(0), 0U);
  EXPECT_EQ(plan.samples(2), 66U);
  EXPECT_EQ(plan.rows(15), 0U);
  EXPECT_EQ(plan.rows(65), 1U);
  EXPECT_EQ(plan.rows(66), 2U);
}

TEST(SpectrumPlan, RefusesMemoryThatItWouldMisuse) {
  Plan plan({.length = 8, .integrate = 2});
  const auto samples = noise(Format::cf32, 33);
  Rows one = poisoned_rows(plan, 1);
  EXPECT_EQ(plan.run({}, {}), 0U);
  EXPECT_THAT(refusal([&] { plan.run({nullptr, 16}, {}); }), HasSubstr("null"));
  EXPECT_THAT(refusal([&] { plan.run({&samples[1], 16}, {}); }), HasSubstr("multiple of 4"));
  EXPECT_THAT(refusal([&] { plan.run({samples.data(), 32}, {.spectra = one.spectra}); }),
              HasSubstr("room for 8 powers, but 2 rows need 16"));
  EXPECT_THAT(refusal([&] { plan.run({samples.data(), 32}, {.spikes = one.spikes}); }),
              HasSubstr("room for 1 spikes"));
  EXPECT_EQ(plan.add_to_row({samples.data(), 15}), 1U);
  EXPECT_THAT(refusal([&] { plan.finish_row({}); }), HasSubstr("1 of its 2 transforms"));
}

}  // namespace
}  // namespace gpudyno::spectrum
