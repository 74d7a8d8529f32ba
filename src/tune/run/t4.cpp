#include "result/codec.hpp"
#include "tune/run/records.hpp"

namespace gpudyno::tune {
namespace {

Json t4_result(const TuningProblem& problem, const Evaluation& outcome) {
  const Subject subject = problem.subject(outcome.configuration);
  Json configuration = encode(subject.params);
  if (problem.space.parameters()[0].choices.size() > 1) configuration["kernel"] = subject.variant;

  Json runtimes = Json::array();
  Json measurements = Json::array();
  const auto measure = [&](const char* name, const Json& value, const char* unit) {
    measurements.push_back({{"name", name}, {"value", value}, {"unit", unit}});
  };
  if (outcome.correct()) {
    for (const double seconds : outcome.seconds) runtimes.push_back(1e3 * seconds);
    measure("time", 1e3 * outcome.median(), "ms");
  }
  if (outcome.error) measure("max_ulp", outcome.error->max_ulp, "ULP");
  if (outcome.resources) {
    measure("registers", outcome.resources->registers, "");
    measure("spills", outcome.resources->spill_bytes, "B");
  }
  return {{"configuration", configuration},
          {"invalidity", name_of(outcome.ending)},
          {"correctness", outcome.correct() ? 1 : 0},
          {"times", {{"compilation_time", 1e3 * outcome.compile_seconds}, {"runtimes", runtimes}}},
          {"measurements", measurements},
          {"objectives", Json::array({"time"})}};
}

}  // namespace

std::string render_t4(const TuningPlan& plan, const TuningOutcome& tuned) {
  std::vector<std::string> results;
  for (const Evaluation& outcome : tuned.standings.all()) {
    if (plan.only && outcome.configuration != plan.only) continue;
    results.push_back(dump(t4_result(plan.problem, outcome)));
  }
  return formatted(
      R"({{"schema_version": "1.0.0", "metadata": {{"timeunit": "milliseconds"}}, "results": [)"
      "\n{}\n]}}\n",
      joined(results, ",\n"));
}

}  // namespace gpudyno::tune
