#include "measure/bench.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpudyno/error.hpp"
#include "measure/joules.hpp"
#include "measure/rounds.hpp"

namespace gpudyno {
namespace {

/// A case that has passed its check.
struct TimedCase {
  const Case* declared;
  Sampler sampler;
  Measurement measurement;
};

void race(std::vector<TimedCase>& variants, const Effort& effort, Observer& observer) {
  std::vector<Sampler*> samplers;
  samplers.reserve(variants.size());
  for (TimedCase& variant : variants) samplers.push_back(&variant.sampler);
  const auto settled = [&](std::size_t one, const SampleTimes& times) {
    return !variants[one].declared->follows_clock && sampled_enough(times[one], effort);
  };
  const auto out_of_time = [&](const SampleTimes& times) {
    double spent = 0;
    for (const auto& seconds : times)
      spent = std::accumulate(seconds.begin(), seconds.end(), spent);
    return spent >= effort.budget_seconds * static_cast<double>(variants.size());
  };
  SampleTimes times = sample_in_rounds(
      samplers,
      {.settled = settled, .out_of_time = out_of_time, .before_sample = [&](std::size_t one) {
         observer.running(variants[one].declared);
       }});
  for (std::size_t one = 0; one < variants.size(); ++one) {
    for (double& seconds : times[one]) seconds /= static_cast<double>(samplers[one]->rounds());
    variants[one].measurement.seconds = estimate_median(times[one]);
  }
}

void add_joules(TimedCase& variant, const Spec& spec, Queue& queue) {
  const EnergyCounter counter = energy_counter(spec);
  if (!counter) return;
  // The sensor sees only part of each interval, so the gaps where the host waits must be rare.
  constexpr double run_seconds = 0.04;
  const std::uint64_t rounds = variant.sampler.rounds();
  const double round_seconds = variant.measurement.seconds.value().median;
  const double bodies = std::ceil(run_seconds / std::max(1e-4, round_seconds * rounds));
  const std::optional<double> joules = joules_per_run(counter, [&] {
    for (int body = 0; body < bodies; ++body) variant.declared->body(rounds);
    queue.finish();
  });
  if (joules) variant.measurement.joules = *joules / (bodies * rounds);
}

void set_limits_and_headlines(std::vector<TimedCase>& variants) {
  std::optional<double> yardstick;
  Measurement* fastest = nullptr;
  for (auto& [declared, sampler, measurement] : variants) {
    if (declared->yardstick) yardstick = measurement.figure();
    if (declared->headline != Headline::if_fastest) continue;
    if (fastest == nullptr ||
        measurement.seconds.value().median < fastest->seconds.value().median) {
      fastest = &measurement;
    }
  }
  if (fastest != nullptr) fastest->headline = true;
  for (auto& [declared, sampler, measurement] : variants) {
    if (declared->rated_limit) {
      measurement.set_limit(*declared->rated_limit, LimitKind::rated);
    } else if (yardstick && !declared->yardstick) {
      measurement.set_limit(*yardstick, LimitKind::measured);
    }
  }
}

Effort effort_for(const Assignment& assignment, const Spec& spec) {
  if (assignment.quick) return Effort::quick();
  if (!assignment.series.empty()) return {};
  return spec.is_cpu() ? Effort::cpu_headlines() : Effort::headlines();
}

}  // namespace

Bench::Bench(Device& device, Assignment assignment, Observer& observer)
    : device_(&device),
      assignment_(std::move(assignment)),
      observer_(&observer),
      effort_(effort_for(assignment_, device.spec())),
      queue_(device.make_queue()) {}

SeededData& Bench::data() {
  if (!data_) data_ = std::make_unique<SeededData>(*device_, *queue_);
  return *data_;
}

bool Bench::wants(const std::string& benchmark) const {
  return std::ranges::count(assignment_.benchmarks, benchmark) > 0;
}

bool Bench::series(const std::string& benchmark) const {
  return std::ranges::count(assignment_.series, benchmark) > 0;
}

bool Bench::done(const Subject& subject) const {
  return std::ranges::count(assignment_.done, subject) > 0;
}

void Bench::skip(const Subject& subject, const std::string& reason) {
  if (done(subject)) return;
  observer_->record(
      {.device = spec().id, .subject = subject, .status = Status::skipped, .reason = reason});
}

void Bench::measure(const std::vector<Case>& cases, const Effort& effort) {
  std::vector<TimedCase> variants;
  for (const Case& variant : cases) {
    if (done(variant.subject)) continue;
    observer_->running(&variant);
    Sampler sampler(*queue_, variant);
    Measurement measurement{.device = spec().id,
                            .subject = variant.subject,
                            .bytes = variant.bytes,
                            .flops = variant.flops,
                            .moved_bytes = variant.moved_bytes,
                            .metric = variant.metric,
                            .resources = variant.resources,
                            .headline = variant.headline == Headline::yes,
                            .library = variant.library};
    try {
      sampler.calibrate(effort);
      observer_->running(&variant);
      const Check check = sampler.check();
      measurement.error = check.error;
      measurement.reason = check.right() ? check.remark : check.fault;
      if (!check.right()) measurement.status = Status::wrong;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::failure || error.kind() == Error::Kind::input) throw;
      measurement.status = Status::skipped;
      measurement.reason = error.what();
    }
    if (measurement.status != Status::ok) {
      observer_->record(measurement);
      continue;
    }
    observer_->running(&variant);
    sampler.warm_up(effort);
    variants.push_back({&variant, sampler, measurement});
  }

  race(variants, effort, *observer_);
  for (TimedCase& variant : variants) {
    if (!variant.declared->energy) continue;
    observer_->running(variant.declared);
    add_joules(variant, spec(), *queue_);
  }
  observer_->running(nullptr);
  set_limits_and_headlines(variants);
  for (const TimedCase& variant : variants) observer_->record(variant.measurement);
}

}  // namespace gpudyno
