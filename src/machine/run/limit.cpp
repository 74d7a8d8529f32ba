#include "machine/run/limit.hpp"

#include "machine/run/jobs.hpp"

namespace gpudyno {

std::optional<double> measure_limit(Supervisor& supervisor, const Spec& device,
                                    const std::string& type) {
  Assignment assignment{.benchmarks = {"memory.read", "memory.copy"}, .quick = true};
  if (!type.empty()) {
    assignment.benchmarks = {"arithmetic.fma"};
    assignment.done = {{"arithmetic.fma", "chains", {{"type", type == "f32" ? "f64" : "f32"}}}};
  }
  std::optional<double> best;
  const auto hear = [&](const Measurement& one) {
    if (!one.seconds || one.subject.text("type") != type) return;
    best = std::max(best.value_or(0), one.figure());
  };
  const auto fault =
      measure_in_worker(supervisor, device, Subject{assignment.benchmarks[0]}.group(), assignment,
                        {[](const std::optional<Subject>&) {}, hear});
  return fault ? std::nullopt : best;
}

}  // namespace gpudyno
