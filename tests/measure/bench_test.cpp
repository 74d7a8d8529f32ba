#include "measure/bench.hpp"

#include <gmock/gmock.h>

#include "gpudyno/error.hpp"
#include "support/recorder.hpp"

namespace gpudyno {
namespace {

/// A device whose clock moves only when a body moves it.
struct ScriptedDevice final : Device {
  struct ScriptedQueue final : Queue {
    explicit ScriptedQueue(ScriptedDevice& owner) : device(&owner) {}
    void upload(Span, const void*) override {}
    void download(void*, Span) override {}
    void copy(Span, Span) override {}
    void fill(Span, std::uint8_t) override {}
    void launch(const Kernel&, const Geometry&, const std::vector<Argument>&) override {}
    void finish() override {}
    [[nodiscard]] void* native() const override { return nullptr; }
    std::optional<double> time(const std::function<void()>& enqueue, Gate gate) override {
      const double start = device->now;
      enqueue();
      if (gate == Gate::open || !device->gate_jams) return device->now - start;
      ++device->jams;
      return std::nullopt;
    }
    ScriptedDevice* device;
  };

  [[nodiscard]] const Spec& spec() const override { return described; }
  std::uint64_t free_bytes() override { return 0; }
  Buffer allocate(std::size_t) override { return {}; }
  HostBuffer allocate_pinned(std::size_t) override { return {}; }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<ScriptedQueue>(*this); }
  std::unique_ptr<Module> load(const Program&) override { return nullptr; }

  Spec described{.id = "cuda:0"};
  double now = 0;
  bool gate_jams = false;
  int jams = 0;
};

class Protocol : public testing::Test {
 protected:
  Case taking(const std::string& variant, const std::function<double()>& seconds) {
    return {.subject = {"a.b", variant},
            .bytes = 1000,
            .poison = [] {},
            .body = each_round([=, this] { device.now += seconds(); }),
            .check = [](std::uint64_t) { return Check{}; }};
  }
  Case taking(const std::string& variant, double seconds) {
    return taking(variant, [=] { return seconds; });
  }

  std::vector<Measurement> measure(const std::vector<Case>& variants, Assignment assignment = {}) {
    Recorder recorder;
    Bench(device, std::move(assignment), recorder).measure(variants);
    return recorder.measurements;
  }

  ScriptedDevice device;
};

TEST_F(Protocol, OutlastsADipOfTheClock) {
  const auto median = [this](bool follows_clock) {
    device.now = 0;
    Case straying = taking("straying", [this] { return device.now < 0.1 ? 1.01e-3 : 1e-3; });
    straying.follows_clock = follows_clock;
    return measure({straying}).front().seconds->median;
  };
  EXPECT_NEAR(median(false), 1.01e-3, 1e-9);
  EXPECT_NEAR(median(true), 1e-3, 1e-9);
}

TEST_F(Protocol, GivesTheTimeOfOneRoundAgainstItsLimit) {
  Case steady = taking("steady", 1e-4);
  steady.rated_limit = 2e7;
  const Measurement one = measure({steady}).front();
  EXPECT_NEAR(one.seconds->median, 1e-4, 1e-12);
  EXPECT_EQ(one.seconds->samples, fewest_samples);
  EXPECT_NEAR(one.limit->share, 0.5, 1e-6);
}

TEST_F(Protocol, LeavesASlowStartOut) {
  const Measurement one = measure({taking("cold", [&] {
                            return 5e-3 * std::max(1.0, 2 - device.now / 0.09);
                          })}).front();
  EXPECT_NEAR(one.seconds->high, 5e-3, 1e-9);
}

TEST_F(Protocol, SamplesNoiseLongerButNotForEver) {
  u64 call = 0;
  Case noisy = taking("noisy", [&] { return 5e-3 + 2e-3 * seeded_float(1, ++call); });
  noisy.max_rounds = 1;
  EXPECT_GT(measure({noisy}).front().seconds->samples, 25);
  EXPECT_LT(device.now, 0.5);
}

TEST_F(Protocol, DriftMeetsVariantsAlike) {
  const auto slowing = [&] { return 5e-3 * (1 + device.now); };
  const auto both = measure({taking("first", slowing), taking("second", slowing)});
  EXPECT_TRUE(tied(*both[0].seconds, *both[1].seconds));
}

TEST_F(Protocol, AWrongResultGetsNoRateAndNoHeadline) {
  std::vector<Case> variants{taking("cheat", 1e-4), taking("fast", 1e-3), taking("slow", 2e-3)};
  for (Case& variant : variants) variant.headline = Headline::if_fastest;
  variants[0].check = [](std::uint64_t) { return Check{"off"}; };
  variants[2].yardstick = true;
  const auto all = measure(variants);
  EXPECT_EQ(all[0].status, Status::wrong);
  EXPECT_FALSE(all[0].seconds || all[0].limit || all[0].headline || all[2].headline);
  EXPECT_TRUE(all[1].headline);
  EXPECT_NEAR(all[1].limit->share, 2, 1e-6);
  EXPECT_EQ(all[1].limit->kind, LimitKind::measured);
}

TEST_F(Protocol, AGeometryThatCannotRunIsSkipped) {
  Case wide = taking("wide", 1e-3);
  wide.body = [](std::uint64_t) { Geometry::linear(1, 1024).require_at_most(256); };
  const auto all = measure({wide, taking("narrow", 1e-3)});
  EXPECT_EQ(all[0].status, Status::skipped);
  EXPECT_THAT(all[0].reason, testing::HasSubstr("1024 threads"));
  EXPECT_EQ(all[1].status, Status::ok);
}

TEST_F(Protocol, AJammedGateIsLeftOpen) {
  device.gate_jams = true;
  EXPECT_NEAR(measure({taking("blocking", 1e-3)}).front().seconds->median, 1e-3, 1e-9);
  EXPECT_EQ(device.jams, 2);
}

TEST_F(Protocol, WhatIsDoneIsNotRunAgain) {
  EXPECT_THAT(measure({taking("done", 1)}, {.done = {{"a.b", "done"}}}), testing::IsEmpty());
  EXPECT_EQ(device.now, 0);
}

}  // namespace
}  // namespace gpudyno
