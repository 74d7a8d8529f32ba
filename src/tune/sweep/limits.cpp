#include "tune/sweep/limits.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/output_file.hpp"
#include "runner/jobs.hpp"
#include "runner/this_host.hpp"
#include "tune/sweep/cache.hpp"

namespace gpudyno::tune {
namespace {

/// The best figure of these benchmarks, of those cases that have this `type`.
struct Yardstick {
  std::string group;
  std::vector<std::string> benchmarks;
  std::string type;
};

std::optional<double> kept_limit(const std::filesystem::path& file) {
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(file, missing);
  if (missing || written < decltype(written)::clock::now() - std::chrono::hours(1)) return {};
  double limit = 0;
  std::ifstream(file) >> limit;
  return limit > 0 ? std::optional(limit) : std::nullopt;
}

std::optional<double> find_limit(Supervisor& supervisor, const Spec& device,
                                 const Yardstick& yardstick, Measuring measuring) {
  const std::filesystem::path file =
      cache_folder(joined({host_name(), device.id, device.uuid, device.name, device.driver,
                           std::to_string(device.units)},
                          "\n")) /
      (yardstick.group + yardstick.type + ".limit");
  std::optional<double> best = measuring == Measuring::always ? std::nullopt : kept_limit(file);
  if (best || measuring == Measuring::never) return best;

  Assignment assignment{.benchmarks = yardstick.benchmarks, .quick = true};
  if (!yardstick.type.empty()) {
    const std::string other = yardstick.type == "f32" ? "f64" : "f32";
    assignment.done = {{yardstick.benchmarks.front(), "chains", {{"type", other}}}};
  }
  const auto hear = [&](const Measurement& one) {
    if (!one.seconds || one.subject.text("type") != yardstick.type) return;
    best = std::max(best.value_or(0), one.figure());
  };
  const auto fault = measure_in_worker(supervisor, device, yardstick.group, assignment,
                                       {[](const std::optional<Subject>&) {}, hear});
  if (fault || !best) return std::nullopt;
  write_whole_file(file, formatted("{}\n", *best));
  return best;
}

}  // namespace

Limits find_limits(Supervisor& supervisor, const Spec& device, const TuningProblem& problem,
                   Measuring measuring) {
  Limits limits{
      find_limit(supervisor, device, {"memory", {"memory.read", "memory.copy"}}, measuring)};
  if (!problem.flops) return limits;
  const auto has_real = [&](bool wide) {
    return std::ranges::any_of(problem.operands, [&](const Operand& one) {
      return one.is_buffer() && one.type.is_real() && (one.type.format.bits == 64) == wide;
    });
  };
  const char* type = has_real(true) && !has_real(false) ? "f64" : "f32";
  limits.arithmetic =
      find_limit(supervisor, device, {"arithmetic", {"arithmetic.fma"}, type}, measuring);
  return limits;
}

}  // namespace gpudyno::tune
