#include "measure/bench.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "gpudyno/error.hpp"
#include "measure/joules.hpp"
#include "measure/sampling.hpp"

namespace gpudyno {
namespace {

/// A case that has passed its check.
struct TimedCase {
  const Case* declared;
  Sampler sampler;
  Measurement measurement;
  std::vector<double> seconds;
};

/// All go on until all have enough, so that any drift meets them alike.
void race(std::vector<TimedCase>& variants, const Effort& effort, Observer& observer) {
  std::vector<std::size_t> order(variants.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(order.size());
  double spent = 0;
  const auto enough = [&](const TimedCase& one) {
    return !one.declared->follows_clock && sampled_enough(one.seconds, effort);
  };
  const auto out_of_time = [&] {
    return variants.front().seconds.size() >= fewest_samples &&
           spent >= effort.budget_seconds * static_cast<double>(variants.size());
  };
  while (!std::ranges::all_of(variants, enough) && !out_of_time()) {
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order) {
      TimedCase& variant = variants[index];
      observer.running(variant.declared);
      spent += variant.seconds.emplace_back(variant.sampler.sample());
    }
  }
  for (TimedCase& variant : variants) {
    const auto rounds = static_cast<double>(variant.sampler.rounds());
    for (double& seconds : variant.seconds) seconds /= rounds;
    variant.measurement.seconds = estimate_median(variant.seconds);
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
  for (auto& [declared, sampler, measurement, seconds] : variants) {
    if (declared->yardstick) yardstick = measurement.figure();
    if (declared->headline != Headline::if_fastest) continue;
    if (fastest == nullptr ||
        measurement.seconds.value().median < fastest->seconds.value().median) {
      fastest = &measurement;
    }
  }
  if (fastest != nullptr) fastest->headline = true;
  for (auto& [declared, sampler, measurement, seconds] : variants) {
    if (declared->rated_limit) {
      measurement.set_limit(*declared->rated_limit, LimitKind::rated);
    } else if (yardstick && !declared->yardstick) {
      measurement.set_limit(*yardstick, LimitKind::measured);
    }
  }
}

}  // namespace

Bench::Bench(Device& device, Assignment assignment, Observer& observer)
    : device_(&device),
      assignment_(std::move(assignment)),
      observer_(&observer),
      effort_(assignment_.quick ? Effort::quick() : Effort()),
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
      measurement.reason = check.fault;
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
    variants.push_back({&variant, sampler, measurement, {}});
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
