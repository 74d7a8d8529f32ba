#include "tune/referee/referee.hpp"

#include <gmock/gmock.h>

#include "tune/compile/build.hpp"
#include "tune/referee/patterns.hpp"
#include "tune/referee/plan.hpp"
#include "tune/referee/speed.hpp"
#include "tune/run/sanitizer.hpp"

namespace gpudyno::tune {
namespace {

TuningProblem problem_with(const std::string& input, const std::string& more = "") {
  return parse_problem({"p.toml", R"(source = "k.cu"
    kernel = "k"
    block = 1
    grid = 1
    size.n = 1024
    tune.WIDTH = [1, 8]
    args = ["out f32 y[n]", ")" + input +
                                      "\"]\n" + more});
}

/// Runs no kernel: a function says how each configuration responds.
class ScriptedRunner final : public TrialRunner {
 public:
  using Script = std::function<Response::Kind(const Trial&, Configuration)>;
  explicit ScriptedRunner(Script script) : script_(std::move(script)) {}

  Configuration baseline() override { return 0; }
  std::vector<Response> run(const Trial& trial, const std::vector<Configuration>& configurations,
                            std::optional<Configuration> /*oracle*/) override {
    std::vector<Response> responses;
    responses.reserve(configurations.size());
    for (const Configuration one : configurations) responses.push_back({script_(trial, one)});
    return responses;
  }
  std::future<Response> inspect(const Trial& trial, Configuration one) override {
    return std::async(std::launch::deferred, [=, this] { return Response{script_(trial, one)}; });
  }
  Response speed(Configuration one) override { return {script_({TrialKind::speed}, one)}; }

 private:
  Script script_;
};

/// Whether configuration 1 is refused if it, and perhaps the baseline, fail where `fails` says.
bool refuses(const std::string& check, const std::function<bool(const Trial&)>& fails,
             bool baseline_too, Response::Kind how = Response::Kind::wrong) {
  const TuningProblem problem = problem_with("in f32 x[n]", check);
  ScriptedRunner runner([&](const Trial& trial, Configuration one) {
    return fails(trial) && (one == 1 || baseline_too) ? how : Response::Kind::right;
  });
  Referee referee(problem, runner);
  referee.examine({1});
  return referee.refusal(1) != nullptr;
}

TEST(Referee, ExcusesOnlyWhatLiesOutsideTheProblemsDomain) {
  const std::string exact = "check.reference = 'exact'";
  const auto on = [](Pattern pattern) {
    return [=](const Trial& trial) { return trial.draw.pattern == pattern; };
  };
  const auto in = [](TrialKind kind) { return [=](const Trial& one) { return one.kind == kind; }; };
  EXPECT_TRUE(refuses(exact, on(Pattern::hundredfold), true));
  EXPECT_FALSE(refuses(exact, on(Pattern::hundredfold), true, Response::Kind::broken));
  EXPECT_FALSE(refuses(exact, on(Pattern::hundredfold), false, Response::Kind::unfit));
  EXPECT_TRUE(refuses(exact, on(Pattern::ties), true));
  EXPECT_TRUE(refuses(exact, on(Pattern::huge), false));
  EXPECT_FALSE(refuses(exact, on(Pattern::huge), true));
  EXPECT_TRUE(refuses("", in(TrialKind::other_sizes), false, Response::Kind::broken));
  EXPECT_FALSE(refuses("", in(TrialKind::other_sizes), true));
  EXPECT_TRUE(refuses("", in(TrialKind::repeats), true));
  EXPECT_TRUE(refuses("", in(TrialKind::memcheck), true));
  EXPECT_TRUE(refuses("", in(TrialKind::speed), true));
  EXPECT_FALSE(refuses("", in(TrialKind::speed), false, Response::Kind::broken));
}

TEST(Referee, TriesOnlySizesThatTheConditionsAdmit) {
  const TuningProblem problem = problem_with("in f32 x[n]", "where = 'n % WIDTH == 0'");
  const auto sizes = [&](Configuration one) {
    std::vector<std::int64_t> values;
    for (const Trial& trial : size_trials(problem, {one})) {
      values.push_back(std::get<std::int64_t>(trial.sizes.at("n")));
    }
    return values;
  };
  EXPECT_THAT(sizes(0), testing::UnorderedElementsAre(1025, 383, 1));
  EXPECT_THAT(sizes(1), testing::UnorderedElementsAre(1032, 384, 8));
}

TEST(Referee, StaysInsideAStatedRange) {
  for (const auto& [low, high] : {std::pair(2, 9), {-9, -2}, {-3, 700}, {0, 2}}) {
    for (const std::string type : {"f32", "f16", "i32"}) {
      const TuningProblem problem =
          problem_with("in " + type + " x[n] = uniform(" + std::to_string(low) + ", " +
                       std::to_string(high) + ")");
      for (const Trial& trial : data_trials(problem)) {
        const Filling filling = filling_of(problem, 1, problem.size_sets[0], trial.draw).value();
        const Sprinkle none{filling.numbers};
        for (const Distribution& one : {filling.numbers, filling.rare.value_or(none).numbers,
                                        filling.redraw.value_or(none).numbers}) {
          EXPECT_GE(one.offset, low) << describe_trial(problem, trial);
          EXPECT_LE(one.offset + one.spread, high) << describe_trial(problem, trial);
        }
      }
    }
  }
}

TEST(Referee, GivesTensorCoresTheirOwnCeiling) {
  const TuningProblem problem = problem_with("in f16 x[n]", "flops = '10**12'");
  const Spec h100{.architecture = "sm_90",
                  .gpu = true,
                  .sms = 132,
                  .clock_hz = 1.98e9,
                  .rated = {.memory = 3.35e12, .operations = {.f32 = 67e12}}};
  const auto at = [&](double rate, const std::string& tensor_type) {
    return check_speed(problem, 0, 1e12 / rate, speed_ceiling(problem, h100, {}, tensor_type)).kind;
  };
  EXPECT_EQ(at(800e12, "f16"), Response::Kind::right);
  EXPECT_EQ(at(800e12, ""), Response::Kind::wrong);
  EXPECT_EQ(at(8000e12, "f16"), Response::Kind::wrong);
}

TEST(Referee, ReadsTensorCoresFromTheKernelsOwnCode) {
  const auto type_of = [](const std::string& name) {
    CompiledKernel kernel{name};
    read_ptx(kernel,
             ".entry plain(\n fma.rn.f16 a;\n.entry halves(\n wmma.mma.sync.aligned.row.row."
             "m16n16k16.f32.f32 {a}\n.entry bytes(\n "
             "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {a}");
    return kernel.tensor_type;
  };
  EXPECT_EQ(type_of("plain") + "," + type_of("halves") + "," + type_of("bytes"), ",f16,int8");
}

TEST(Referee, CountsASanitizersErrorsAndNotItsWarnings) {
  const std::string race =
      ": Race reported between Write access at k+0x40\n"
      "=========     and Read access at k+0x90 [256 hazards]\n========= \n";
  EXPECT_EQ(first_sanitizer_error("========= Warning" + race), "");
  EXPECT_EQ(first_sanitizer_error("========= Error: Device not supported.\n"), "");
  EXPECT_THAT(first_sanitizer_error("========= Error" + race), testing::EndsWith("[256 hazards]"));
}

}  // namespace
}  // namespace gpudyno::tune
