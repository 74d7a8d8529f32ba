#include "machine/offload/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/format.hpp"
#include "core/units.hpp"
#include "gpudyno/error.hpp"
#include "machine/verdict/evidence.hpp"

namespace gpudyno::offload {
namespace {

Timing timing_of(const OffloadJob& job, const Spec& spec, const DeviceRates& rates) {
  if (spec.is_cpu() && job.cpu_seconds) return {.kernel = job.reuse * *job.cpu_seconds};
  const double arithmetic = rates.arithmetic.seconds_for(job.operations);
  const double memory = rates.memory.seconds_for(job.touched);
  Timing timing{.kernel = job.reuse * std::max(arithmetic, memory),
                .bound_by = arithmetic > memory ? "arithmetic" : "memory"};
  if (spec.is_cpu()) return timing;
  timing.overhead = rates.overhead_seconds.value_or(0);
  timing.upload = rates.up.seconds_for(job.up);
  timing.download = rates.down.seconds_for(job.down);
  const double transfers = timing.upload + timing.download;
  if (std::max(transfers, timing.overhead) > timing.kernel) {
    timing.bound_by = transfers > timing.overhead ? "transfers" : "overhead";
  }
  return timing;
}

double time_on(const Forecast& one, const OffloadJob& job) {
  return timing_of(job, one.device->spec, one.rates).total();
}

bool holds_job(const Spec& spec, const OffloadJob& job) {
  return spec.memory_bytes == 0 || job.held <= spec.memory_bytes;
}

std::string describe_excess(const Spec& spec, const OffloadJob& job) {
  return formatted("it needs {}, and {} has {}", format_si(job.held, "B"), spec.id,
                   format_si(spec.memory_bytes, "B"));
}

Forecast forecast_for(const OffloadJob& job, const DeviceRecord& device,
                      const std::vector<const Measurement*>& measured) {
  const Spec& spec = device.spec;
  Forecast one{&device, rates_for(job, spec, measured)};
  std::ranges::copy_if(measured, std::back_inserter(one.spoiled),
                       [](const Measurement* each) { return is_spoiled(*each); });
  if (!spec.is_cpu() && !holds_job(spec, job)) {
    one.obstacle = describe_excess(spec, job);
  } else if (one.rates.missing.empty() || (spec.is_cpu() && job.cpu_seconds)) {
    one.timing = timing_of(job, spec, one.rates);
  } else {
    one.obstacle = "the result lacks " + joined(one.rates.missing, ", ");
  }
  return one;
}

std::optional<double> find_break_even_scale(const OffloadJob& job, const Forecast& gpu,
                                            const Forecast& cpu) {
  const auto wins = [&](double scale) {
    const OffloadJob other = job.scaled(scale);
    return time_on(gpu, other) < time_on(cpu, other);
  };
  const double memory = gpu.device->spec.memory_bytes;
  double winning = job.held > 0 && memory > 0 ? memory / job.held : 1e9;
  if (!wins(winning)) return std::nullopt;
  // Down in steps of 1%, until not a byte and not an operation is left.
  constexpr double step = 1.01;
  for (; wins(winning / step); winning /= step) {
    const OffloadJob left = job.scaled(winning);
    if (std::max({left.operations, left.touched, left.held}) < 1) return 0;
  }
  return winning;
}

void hold_against_cpu(const OffloadJob& job, Forecast& gpu, const Forecast& cpu) {
  const Timing& there = gpu.timing.value();
  const double here = cpu.timing.value().total();
  gpu.speed_up = here / there.total();
  if (job.share) gpu.program_speed_up = amdahl_speed_up(*job.share, *gpu.speed_up);
  gpu.break_even_scale = find_break_even_scale(job, gpu, cpu);
  const double saved_a_pass = (here - there.kernel) / job.reuse;
  if (saved_a_pass > 0) {
    gpu.break_even_reuse =
        std::floor((there.overhead + there.upload + there.download) / saved_a_pass) + 1;
  }
}

void require_room(const OffloadJob& job, const Result& result) {
  const Spec* largest = nullptr;
  for (const DeviceRecord& device : result.devices) {
    const Spec& spec = device.spec;
    if (spec.is_cpu()) continue;
    if (holds_job(spec, job)) return;
    if (largest == nullptr || spec.memory_bytes > largest->memory_bytes) largest = &spec;
  }
  if (largest == nullptr) return;
  throw Error(Error::Kind::input,
              formatted("{} is too large for memory: {}. Ask about one part of it",
                        job.gemm_size ? "--product " + to_string(*job.gemm_size)
                                      : "the job (--add, --up or --down)",
                        describe_excess(*largest, job)));
}

}  // namespace

bool Answer::conclusive() const {
  return std::ranges::any_of(forecasts,
                             [](const Forecast& one) { return one.speed_up.has_value(); });
}

Answer answer(const OffloadJob& job, const Result& result) {
  require_room(job, result);
  Answer found{job};
  std::map<std::string, std::size_t> cpus;
  const auto measured = measurements_by_device(result);
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const DeviceRecord& device = result.devices[i];
    found.forecasts.push_back(forecast_for(job, device, measured[i]));
    if (!device.spec.is_cpu()) continue;
    found.scaling[device.host] = thread_scaling(measured[i]);
    if (found.forecasts.back().timing) cpus[device.host] = i;
  }
  // The user's own time needs no CPU in the result.
  const DeviceRecord any_cpu{.spec = {.id = "cpu"}};
  const Forecast given = forecast_for(job, any_cpu, {});
  for (Forecast& one : found.forecasts) {
    if (one.device->spec.is_cpu() || !one.timing) continue;
    const auto place = cpus.find(one.device->host);
    const Forecast& cpu = place == cpus.end() ? given : found.forecasts[place->second];
    if (cpu.timing) hold_against_cpu(job, one, cpu);
  }
  return found;
}

}  // namespace gpudyno::offload
