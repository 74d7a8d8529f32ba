// The real protocol and ranking, on a simulated machine.
#include "machine/benchmarks/cores/cores.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/units.hpp"
#include "device/cpu/cpu.hpp"
#include "machine/benchmarks/cores/ranking.hpp"
#include "machine/benchmarks/cores/views.hpp"
#include "machine/machines.hpp"
#include "support/recorder.hpp"

namespace gpudyno {
namespace {

/// A GPU whose round trip takes 0.5 ms, with 3% of jitter, a stall in one of twenty, a level that
/// wanders by 5% and warms up by as much, and a lasting 0.3% between equal cores.
class NoisyGpu final : public Device {
 public:
  explicit NoisyGpu(unsigned seed) : random_(seed) {}

  std::vector<CoreTime> measure(int cores, double seconds,
                                const std::function<double(int)>& slowness) {
    std::vector<Case> cases;
    for (int core = 0; core < cores; ++core) {
      const double factor = slowness(core) * std::exp(0.003 * normal_(random_));
      cases.push_back(
          {.subject = {core_round_trip,
                       "pinned",
                       {{"core", core}, {"node", 2 * core / cores}, {"cache", core / 8}}},
           .poison = [] {},
           .body = [this, factor](std::uint64_t) { factor_ = factor; },
           .check = [](std::uint64_t) { return Check{}; },
           .max_rounds = 1});
    }
    Recorder recorder;
    Bench(*this, {}, recorder).measure(cases, effort_within(seconds, cases.size()));
    std::vector<const Measurement*> measured;
    measured.reserve(cases.size());
    for (const Measurement& one : recorder.measurements) measured.push_back(&one);
    return core_times(measured);
  }

  [[nodiscard]] const Spec& spec() const override { return spec_; }
  std::uint64_t free_bytes() override { return 0; }
  Buffer allocate(std::size_t /*bytes*/) override { return {}; }
  HostBuffer allocate_pinned(std::size_t /*bytes*/) override { return {}; }
  std::unique_ptr<Module> load(const Program& /*program*/) override { return nullptr; }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<NoisyClock>(this); }

 private:
  struct NoisyClock final : Queue {
    explicit NoisyClock(NoisyGpu* owner) : gpu(owner) {}
    void upload(Span /*to*/, const void* /*from*/) override {}
    void download(void* /*to*/, Span /*from*/) override {}
    void copy(Span /*to*/, Span /*from*/) override {}
    void fill(Span /*to*/, std::uint8_t /*byte*/) override {}
    void launch(const Kernel& /*kernel*/, const Geometry& /*geometry*/,
                const std::vector<Argument>& /*arguments*/) override {}
    void finish() override {}
    [[nodiscard]] void* native() const override { return nullptr; }
    std::optional<double> time(const std::function<void()>& enqueue, Gate /*gate*/) override {
      enqueue();
      return gpu->next_seconds();
    }

    NoisyGpu* gpu;
  };

  double next_seconds() {
    wander_ = 0.99 * wander_ + 0.007 * normal_(random_);
    warmth_ += (0.05 - warmth_) / 500;
    const double stall = random_() % 20 == 0 ? 1.5 + std::abs(normal_(random_)) : 1;
    return 5e-4 * factor_ * stall * std::exp(wander_ + warmth_ + 0.03 * normal_(random_));
  }

  Spec spec_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double factor_ = 1;
  double wander_ = 0;
  double warmth_ = 0;
};

/// Cores and seconds: the default run's sample, and sweeps of a small and of a large machine.
class SimulatedCores : public testing::TestWithParam<std::pair<int, double>> {
 protected:
  static double share_of_trials(const std::function<double(int)>& slowness,
                                const std::function<bool(const CoreRanking&)>& right) {
    const auto [cores, seconds] = GetParam();
    constexpr int trials = 100;
    int hits = 0;
    for (int seed = 0; seed < trials; ++seed)
      hits += right(rank_cores(NoisyGpu(seed).measure(cores, seconds, slowness))) ? 1 : 0;
    RecordProperty("right", hits);
    return static_cast<double>(hits) / trials;
  }
};
INSTANTIATE_TEST_SUITE_P(Of, SimulatedCores,
                         testing::Values(std::pair(8, 0.15), std::pair(32, 0.5),
                                         std::pair(256, 1.0)));

TEST_P(SimulatedCores, EqualOnesAreCalledEqual) {
  EXPECT_GE(share_of_trials([](int) { return 1; },
                            [](const CoreRanking& ranking) { return ranking.slower.empty(); }),
            0.95);
}

TEST_P(SimulatedCores, ANodeThatIsATenthSlowerIsFoundWhole) {
  const int half = GetParam().first / 2;
  const auto right = [&](const CoreRanking& ranking) {
    return std::ssize(ranking.slower) == half &&
           std::ranges::count(ranking.slower, 0, &CoreTime::node) == half;
  };
  EXPECT_GE(share_of_trials([&](int core) { return core < half ? 1.1 : 1; }, right), 0.95);
}

TEST(Cores, OneSlowCoreIsNamed) {
  const CoreRanking ranking =
      rank_cores(NoisyGpu(1).measure(16, 2, [](int core) { return core == 5 ? 1.2 : 1; }));
  EXPECT_EQ(core_ranges(ranking.tied), "0-4,6-15");
  EXPECT_NEAR(ranking.cost_of_worst(), 0.2, 0.04);
}

/// The CPU as a GPU whose large copies lose their last float.
struct LossyGpu final : Device {
  struct LossyQueue final : Queue {
    static Span cut(Span span) { return span.first(span.bytes - (span.bytes >= MiB ? 4 : 0)); }

    void upload(Span to, const void* from) override { real->upload(cut(to), from); }
    void download(void* to, Span from) override { real->download(to, cut(from)); }
    void copy(Span to, Span from) override { real->copy(to, from); }
    void fill(Span to, std::uint8_t byte) override { real->fill(to, byte); }
    void launch(const Kernel& kernel, const Geometry& geometry,
                const std::vector<Argument>& arguments) override {
      real->launch(kernel, geometry, arguments);
    }
    void finish() override {}
    [[nodiscard]] void* native() const override { return nullptr; }
    std::optional<double> time(const std::function<void()>& enqueue, Gate gate) override {
      return real->time(enqueue, gate);
    }

    std::unique_ptr<Queue> real;
  };

  [[nodiscard]] const Spec& spec() const override { return cpu->spec(); }
  std::uint64_t free_bytes() override { return cpu->free_bytes(); }
  Buffer allocate(std::size_t bytes) override { return cpu->allocate(bytes); }
  HostBuffer allocate_pinned(std::size_t bytes) override { return cpu->allocate(bytes); }
  std::unique_ptr<Module> load(const Program& program) override { return cpu->load(program); }
  std::unique_ptr<Queue> make_queue() override {
    auto queue = std::make_unique<LossyQueue>();
    queue->real = cpu->make_queue();
    return queue;
  }

  std::unique_ptr<Device> cpu = open_cpu({.id = "cpu", .threads = 1});
};

TEST(Cores, EveryVisitNoticesALostFloatAndTheThreadIsSetFree) {
  const std::vector<int> before = thread_affinity();
  LossyGpu gpu;
  Recorder recorder;
  Bench bench(gpu, {{core_round_trip, "cores.upload", "cores.download", "cores.latency"}, {}, true},
              recorder);
  cores_group().run(bench);
  EXPECT_EQ(recorder.measurements.size(), 6 * sample_cores(Topology().allowed_cores()).size());
  for (const Measurement& one : recorder.measurements) {
    EXPECT_EQ(one.status, one.subject.benchmark == "cores.latency" ? Status::ok : Status::wrong)
        << to_string(one.subject);
  }
  EXPECT_EQ(thread_affinity(), before);
}

TEST(Cores, TheSampleHoldsEveryCache) {
  const auto sampled = [](const char* machine) {
    return number_ranges(threads_of(sample_cores(synthetic_machine(machine).allowed_cores())));
  };
  EXPECT_EQ(sampled("package:2 [numa] l3:2 core:8 pu:1"), "2,6,10,14,18,22,26,30");
  EXPECT_EQ(sampled("package:1 core:3 pu:1"), "0-2");
  EXPECT_EQ(
      sample_cores(synthetic_machine("package:2 [numa] l3:16 core:8 pu:2").allowed_cores()).size(),
      32);
}

TEST(Cores, TheMapShowsTheTopologyAndCrownsOnlyARealWinner) {
  EXPECT_THAT(render_core_maps(result_with_fast_cores({20, 21, 22, 16, 17, 18, 19, 23}), {}),
              testing::HasSubstr("  NUMA node        0         0         1         1\n"
                                 "  cores, by cache  0-7       8-15      16-23     24-31\n"
                                 "  cuda:0           ████████  ████████  ·······*  ████████\n"));
  EXPECT_THAT(render_core_maps(result_with_fast_cores({}), {}),
              testing::Not(testing::HasSubstr("*")));
}

}  // namespace
}  // namespace gpudyno
