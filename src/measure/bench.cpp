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
struct Contender {
  const Case* declared;
  Sampler sampler;
  Measurement measurement;
  std::vector<double> seconds;
};

/// All go on until all have enough, so that any drift meets them alike.
void race(std::vector<Contender>& contenders, const Effort& effort, Observer& observer) {
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(order.size());
  double spent = 0;
  const auto enough = [&](const Contender& one) {
    return !one.declared->follows_clock && sampled_enough(one.seconds, effort);
  };
  const auto out_of_time = [&] {
    return contenders.front().seconds.size() >= fewest_samples &&
           spent >= effort.budget_seconds * static_cast<double>(contenders.size());
  };
  while (!std::ranges::all_of(contenders, enough) && !out_of_time()) {
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order) {
      Contender& contender = contenders[index];
      observer.running(contender.declared);
      spent += contender.seconds.emplace_back(contender.sampler.sample());
    }
  }
  for (Contender& contender : contenders) {
    const auto rounds = static_cast<double>(contender.sampler.rounds());
    for (double& seconds : contender.seconds) seconds /= rounds;
    contender.measurement.seconds = estimate_median(contender.seconds);
  }
}

void add_joules(Contender& contender, const Spec& spec, Queue& queue) {
  const EnergyCounter counter = energy_counter(spec);
  if (!counter) return;
  // The sensor sees only part of each interval, so the gaps where the host waits must be rare.
  constexpr double run_seconds = 0.04;
  const std::uint64_t rounds = contender.sampler.rounds();
  const double round_seconds = contender.measurement.seconds.value().median;
  const double bodies = std::ceil(run_seconds / std::max(1e-4, round_seconds * rounds));
  const std::optional<double> joules = joules_a_run(counter, [&] {
    for (int body = 0; body < bodies; ++body) contender.declared->body(rounds);
    queue.finish();
  });
  if (joules) contender.measurement.joules = *joules / (bodies * rounds);
}

void set_limits_and_headlines(std::vector<Contender>& contenders) {
  std::optional<double> yardstick;
  Measurement* fastest = nullptr;
  for (auto& [declared, sampler, measurement, seconds] : contenders) {
    if (declared->yardstick) yardstick = measurement.figure();
    if (declared->headline != Headline::if_fastest) continue;
    if (fastest == nullptr ||
        measurement.seconds.value().median < fastest->seconds.value().median) {
      fastest = &measurement;
    }
  }
  if (fastest != nullptr) fastest->headline = true;
  for (auto& [declared, sampler, measurement, seconds] : contenders) {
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

bool Bench::sweeps(const std::string& benchmark) const {
  return std::ranges::count(assignment_.sweeps, benchmark) > 0;
}

bool Bench::done(const Subject& subject) const {
  return std::ranges::count(assignment_.done, subject) > 0;
}

void Bench::skip(const Subject& subject, const std::string& reason) {
  if (done(subject)) return;
  observer_->record(
      {.device = spec().id, .subject = subject, .status = Status::skipped, .reason = reason});
}

void Bench::measure(const std::vector<Case>& rivals, const Effort& effort) {
  std::vector<Contender> contenders;
  for (const Case& rival : rivals) {
    if (done(rival.subject)) continue;
    observer_->running(&rival);
    Sampler sampler(*queue_, rival);
    Measurement measurement{.device = spec().id,
                            .subject = rival.subject,
                            .bytes = rival.bytes,
                            .flops = rival.flops,
                            .moved_bytes = rival.moved_bytes,
                            .metric = rival.metric,
                            .resources = rival.resources,
                            .headline = rival.headline == Headline::yes,
                            .library = rival.library};
    try {
      sampler.calibrate(effort);
      observer_->running(&rival);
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
    observer_->running(&rival);
    sampler.warm_up(effort);
    contenders.push_back({&rival, sampler, measurement, {}});
  }

  race(contenders, effort, *observer_);
  for (Contender& contender : contenders) {
    if (!contender.declared->energy) continue;
    observer_->running(contender.declared);
    add_joules(contender, spec(), *queue_);
  }
  observer_->running(nullptr);
  set_limits_and_headlines(contenders);
  for (const Contender& contender : contenders) observer_->record(contender.measurement);
}

}  // namespace gpudyno
