#include "machine/benchmarks/spectrum/pulses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/format.hpp"
#include "core/seeded.h"
#include "machine/benchmarks/spectrum/gpu.hpp"

namespace gpudyno {
namespace {

using spectrum::Hit;

/// Low enough for a train in the shortest segment to pass.
constexpr double train_threshold = 5;
constexpr double allowed_score_ulp = 64;
constexpr std::size_t probed_bins = 64;

std::vector<float> noise_with_trains(std::size_t segment, std::size_t bins) {
  std::vector<float> powers(segment * bins);
#pragma omp parallel for
  for (std::size_t i = 0; i < powers.size(); ++i) {
    const float re = seeded_float(0, 2 * i);
    const float im = seeded_float(0, 2 * i + 1);
    powers[i] = re * re + im * im;
  }
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const auto choice = static_cast<u32>(seeded_integer(1, bin));
    const std::size_t period = segment / 6 + 1 + choice % (segment / 6 - 1);
    for (std::size_t row = choice / 1024 % period; row < segment; row += period)
      powers[row * bins + bin] += 20;
  }
  return powers;
}

/// Enough for a thread a bin to fill a GPU, while no launch takes long.
std::size_t bins_to_fold(Bench& bench, std::size_t segment) {
  const auto units = static_cast<std::size_t>(std::max(bench.spec().sms, 1));
  if (bench.spec().is_cpu())
    return std::bit_ceil((units << (bench.quick() ? 24 : 26)) / (segment * segment));
  const std::size_t fitting = std::bit_floor(bench.device().free_bytes() / (8 * segment));
  const std::size_t threads = std::bit_floor(units * (segment > 512 ? 1024 : 2048));
  return std::max<std::size_t>(std::min(threads, fitting) / (bench.quick() ? 4 : 1), 4096);
}

void race_pulses_at(Bench& bench, std::size_t segment) {
  const std::size_t bins = bins_to_fold(bench, segment);
  const PulseWorkload workload(bench, segment, bins);
  const spectrum::FoldJob& job = workload.job();
  const bool on_cpu = bench.spec().is_cpu();
  const auto entry = [&](const char* variant, std::function<void()> run) {
    return Case{.subject = {"spectrum.pulses",
                            variant,
                            {{"bins", static_cast<std::int64_t>(bins)},
                             {"segment", static_cast<std::int64_t>(segment)}}},
                .metric = Metric::flops,
                .flops = bins * job.period_count * segment,
                .poison = [&] { workload.poison(); },
                .body = each_round(std::move(run)),
                .check = [&](std::uint64_t) { return workload.check(workload.pulses()); },
                .clock = on_cpu ? Clock::host : Clock::device,
                .max_rounds = 16};
  };

  const int threads = on_cpu ? bench.spec().threads : 0;
  const auto kernels = spectrum::make_kernels(bench.device(), bench.queue());
  const Case tuned = entry("tuned", [&] { kernels->fold(job); });
  if (!on_cpu) {
    const Buffer profiles = bench.device().allocate(segment / 3 * bins * sizeof(float));
    bench.measure(
        {tuned, entry("plain", [&] { fold_plainly_on_gpu(bench, job, profiles.span()); })});
    return;
  }
  std::vector<Hit> pulses(bins);
  Case plain = entry("plain", [&] {
#pragma omp parallel for schedule(guided) num_threads(threads)
    for (std::size_t bin = 0; bin < bins; ++bin)
      pulses[bin] = workload.reference().best(job.power + bin, bins);
  });
  plain.poison = [&] { std::ranges::fill(pulses, Hit{}); };
  plain.check = [&](std::uint64_t) { return workload.check(pulses); };
  bench.measure({tuned, plain});
}

}  // namespace

PulseWorkload::PulseWorkload(Bench& bench, std::size_t segment, std::size_t bins)
    : bench_(&bench),
      folds_(segment, 1, train_threshold),
      reference_(segment, 1, train_threshold),
      powers_(bench.device().allocate(segment * bins * sizeof(float))),
      periods_(bench.device().allocate(std::span(folds_.periods()).size_bytes())),
      keys_(bench.device().allocate(bins * sizeof(spectrum::FoldKey))),
      job_(folds_.job()) {
  const std::vector<float> powers = noise_with_trains(segment, bins);
  bench.queue().upload(powers_.span(), powers.data());
  bench.queue().upload(periods_.span(), folds_.periods().data());
  bench.queue().finish();
  job_.power = powers_.span().pointer<float>();
  job_.pitch = job_.columns = static_cast<unsigned>(bins);
  job_.segments = 1;
  job_.periods = periods_.span().pointer<spectrum::Period>();
  job_.keys = keys_.span().pointer<spectrum::FoldKey>();
  for (std::size_t i = 0; i < probed_bins; ++i) {
    const std::size_t bin = i * (bins - 1) / (probed_bins - 1);
    probes_.push_back(reference_.best(&powers[bin], bins));
    probes_.back().bin = static_cast<std::uint32_t>(bin);
  }
}

void PulseWorkload::poison() const { bench_->queue().fill(keys_.span(), 0); }

std::vector<Hit> PulseWorkload::pulses() const {
  std::vector<Hit> pulses;
  for (const auto key : read_back<spectrum::FoldKey>(bench_->queue(), keys_.span()))
    pulses.push_back(key == 0 ? Hit{} : folds_.pulse(key));
  return pulses;
}

Check PulseWorkload::check(std::span<const Hit> pulses) const {
  const auto missed = std::ranges::find_if(pulses, [](const Hit& hit) { return !(hit.score > 1); });
  if (missed != pulses.end())
    return {.fault = formatted("bin {} has a pulse train, but no pulse", missed - pulses.begin())};
  UlpTally tally;
  for (const Hit& exact : probes_) {
    const Hit& found = pulses[exact.bin];
    if (found.period_rows != exact.period_rows) {
      return {.fault = formatted("bin {} pulses every {} rows, not every {}", exact.bin,
                                 exact.period_rows, found.period_rows)};
    }
    tally.add(exact.bin, ulps_off(found.score, exact.score, exact.score));
  }
  return check_ulps(tally, allowed_score_ulp);
}

void race_pulses(Bench& bench) {
  for (const std::size_t segment : {64U, 264U, 1024U}) race_pulses_at(bench, segment);
}

}  // namespace gpudyno
