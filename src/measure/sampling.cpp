#include "measure/sampling.hpp"

#include <algorithm>
#include <chrono>

namespace gpudyno {

void Sampler::prepare() {
  if (case_->prepare) case_->prepare();
}

void Sampler::calibrate(const Effort& effort) {
  rounds_ = 1;
  prepare();
  case_->body(rounds_);
  queue_->finish();
  // A short run is mostly overhead, so the count grows in steps and is tried each time.
  constexpr double largest_step = 32;
  while (rounds_ < case_->max_rounds) {
    double step = effort.sample_seconds / sample();
    // One delayed sample must not end the search.
    if (step < 1.5) step = effort.sample_seconds / sample();
    if (step < 1.5) return;
    const double grown = std::round(static_cast<double>(rounds_) * std::min(step, largest_step));
    rounds_ = std::min(case_->max_rounds, static_cast<std::uint64_t>(grown));
  }
}

Check Sampler::check() {
  case_->poison();
  prepare();
  queue_->finish();
  case_->body(rounds_);
  queue_->finish();
  return case_->check(rounds_);
}

void Sampler::warm_up(const Effort& effort) {
  std::vector<double> seconds;
  while (!warmed_up(seconds, effort)) seconds.push_back(sample());
}

double Sampler::sample() {
  const auto run = [&] { case_->body(rounds_); };
  prepare();
  if (case_->clock == Clock::host) {
    queue_->finish();
    const auto start = std::chrono::steady_clock::now();
    run();
    queue_->finish();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  if (const std::optional<double> seconds = queue_->time(run, gate_)) return *seconds;
  // Once may be a busy host. Twice means that launches block, as they do under a debugger.
  if (++gate_timeouts_ == 2) gate_ = Gate::open;
  prepare();
  return queue_->time(run, Gate::open).value();
}

}  // namespace gpudyno
