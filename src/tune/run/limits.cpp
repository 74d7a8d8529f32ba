#include "tune/run/limits.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/output_file.hpp"
#include "tune/run/cache.hpp"
#include "worker/this_host.hpp"

namespace gpudyno::tune {
namespace {

std::optional<double> kept_limit(const std::filesystem::path& file) {
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(file, missing);
  if (missing || written < decltype(written)::clock::now() - std::chrono::hours(1)) return {};
  double limit = 0;
  std::ifstream(file) >> limit;
  return limit > 0 ? std::optional(limit) : std::nullopt;
}

std::optional<double> find_limit(const MeasureLimit& measure, const Spec& device,
                                 const std::string& type, Measuring measuring) {
  const std::filesystem::path file =
      cache_folder(joined({host_name(), device.id, device.uuid, device.name, device.driver,
                           std::to_string(device.sms)},
                          "\n")) /
      ((type.empty() ? "memory" : "arithmetic" + type) + ".limit");
  std::optional<double> best = measuring == Measuring::always ? std::nullopt : kept_limit(file);
  if (best || measuring == Measuring::never) return best;

  best = measure(device, type);
  if (!best) return std::nullopt;
  write_whole_file(file, formatted("{}\n", *best));
  return best;
}

}  // namespace

MeasuredLimits find_limits(const MeasureLimit& measure, const Spec& device,
                           const TuningProblem& problem, Measuring measuring) {
  MeasuredLimits limits{find_limit(measure, device, "", measuring)};
  if (!problem.flops) return limits;
  const auto has_real = [&](bool wide) {
    return std::ranges::any_of(problem.operands, [&](const Operand& one) {
      return one.is_buffer() && one.type.is_real() && (one.type.format.bits == 64) == wide;
    });
  };
  const char* type = has_real(true) && !has_real(false) ? "f64" : "f32";
  limits.arithmetic = find_limit(measure, device, type, measuring);
  return limits;
}

}  // namespace gpudyno::tune
