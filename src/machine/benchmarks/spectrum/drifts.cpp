#include "machine/benchmarks/spectrum/drifts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/format.hpp"
#include "core/seeded.h"
#include "core/units.hpp"
#include "machine/benchmarks/spectrum/gpu.hpp"

namespace gpudyno {
namespace {

using spectrum::Spike;

constexpr std::size_t seti_length = 131072;
constexpr std::size_t seti_rates = 21639;
constexpr double allowed_drift_ulp = 64;

spectrum::SweepOptions drift_options(const Spec& spec, std::size_t length, std::size_t rates,
                                     std::size_t samples) {
  const double step = 0.333 / std::pow(static_cast<double>(length), 2);
  return {.lanes = {{.device = spec.id,
                     .length = length,
                     .threshold = 0,
                     .threads = spec.is_cpu() ? spec.threads : 0}},
          .chirp_range = step * static_cast<double>(rates) / 2,
          .most_samples = samples,
          .detector = spectrum::Detector::seti};
}

/// A kernel that de-chirps, then the three steps of the variant `cufft`, on large batches.
class CufftSweep {
 public:
  CufftSweep(Bench& bench, const DriftWorkload& workload)
      : bench_(&bench),
        workload_(&workload),
        length_(workload.options().lanes[0].length),
        batch_(std::clamp<std::size_t>(
            std::bit_floor(std::min(GiB, bench.device().free_bytes() / 6) / 8 / length_), 1,
            std::bit_floor(workload.items()))),
        dechirped_(bench.device().allocate(batch_ * length_ * 2 * sizeof(float))),
        spikes_(bench.device().allocate(batch_ * sizeof(Spike))),
        all_spikes_(bench.device().allocate(workload.items() * sizeof(Spike))),
        steps_(cufft_pipeline(bench, {workload.options().lanes[0],
                                      {dechirped_.span().pointer(), batch_ * length_},
                                      {.spikes = {spikes_.span().pointer<Spike>(), batch_}}})) {}

  [[nodiscard]] std::vector<Spike> run() const {
    const spectrum::Drift drift = workload_->rates().drift(0, workload_->rates().count(), 0);
    for (std::size_t done = 0; done < workload_->items(); done += batch_) {
      const std::size_t first = std::min(done, workload_->items() - batch_);
      dechirp_on_gpu(*bench_, workload_->input(), length_, drift, first, dechirped_.span());
      steps_();
      bench_->queue().copy(all_spikes_.span().part(first * sizeof(Spike), spikes_.bytes()),
                           spikes_.span());
    }
    return read_back<Spike>(bench_->queue(), all_spikes_.span());
  }

 private:
  Bench* bench_;
  const DriftWorkload* workload_;
  std::size_t length_;
  std::size_t batch_;
  Buffer dechirped_;
  Buffer spikes_;
  Buffer all_spikes_;
  SpectrumPipeline steps_;
};

}  // namespace

DriftWorkload::DriftWorkload(Bench& bench, std::size_t length, std::size_t rates)
    : options_(drift_options(bench.spec(), length, rates, rows * length)),
      rates_(options_, options_.lanes[0]),
      tone_rate_(rates / 5),
      tone_bin_(length / 3),
      input_(bench.device().allocate(rows * length * 2 * sizeof(float))) {
  spectrum::ComplexFloats samples(rows * length);
  const double amplitude = 100 / std::sqrt(static_cast<double>(length));
  for (std::size_t n = 0; n < samples.size(); ++n) {
    const double turns = static_cast<double>(n * tone_bin_ % length) / static_cast<double>(length);
    samples[n] = std::polar(amplitude, 2 * std::numbers::pi * turns);
  }
  samples = spectrum::exact_dechirped(samples, 0, -rates_.value(tone_rate_));
  for (std::size_t n = 0; n < samples.size(); ++n)
    samples[n] += std::complex(seeded_float(0, 2 * n), seeded_float(0, 2 * n + 1));
  bench.queue().upload(input_.span(), samples.data());
  bench.queue().finish();

  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t rate = row == 3 ? tone_rate_ : row * (rates - 1) / (rows - 1);
    const auto turned = spectrum::exact_dechirped(std::span(samples).subspan(row * length, length),
                                                  row * length, rates_.value(rate));
    probes_.push_back({row * rates + rate, spectrum::exact_row(options_.lanes[0], turned.data())});
  }
}

Check DriftWorkload::check(std::span<const Spike> spikes) const {
  const auto found = static_cast<std::uint64_t>(std::ranges::count_if(spikes, &Spike::found));
  if (found != items()) return check_equal("the number of spikes", found, items());
  for (std::size_t row = 0; row < rows; ++row) {
    const auto all = spikes.subspan(row * rates_.count(), rates_.count());
    const Spike tone = all[tone_rate_];
    // Noise can lift the next rate, which loses under 1% of the power, above the true one.
    const float most = std::ranges::max(all, {}, &Spike::power).power;
    if (tone.bin == tone_bin_ && tone.power > 0.99F * most) continue;
    return {.fault =
                formatted("row {} has a tone in bin {}, but at its rate the spike is in bin {}, "
                          "at {} against the row's best of {}",
                          row, tone_bin_, tone.bin, tone.power, most)};
  }
  UlpTally tally;
  for (const auto& [item, exact] : probes_) {
    const double best = std::ranges::max(exact.ratios);
    const double own = spikes[item].bin < exact.ratios.size() ? exact.ratios[spikes[item].bin] : 0;
    tally.add(item, std::max(ulps_off(spikes[item].power, best, best),
                             ulps_off(spikes[item].power, own, best)));
  }
  return check_ulps(tally, allowed_drift_ulp);
}

void race_drifts(Bench& bench) {
  const std::size_t all = bench.spec().is_cpu() ? 128 : seti_rates;
  const DriftWorkload workload(bench, seti_length, (bench.quick() ? all / 8 : all) | 1);
  const std::size_t samples = workload.input().bytes / (2 * sizeof(float));
  std::vector<Spike> spikes;
  const auto entry = [&](const char* variant, std::function<void()> prepare,
                         std::function<void()> run) {
    return Case{.subject = {"spectrum.sweep",
                            variant,
                            {{"length", static_cast<std::int64_t>(seti_length)},
                             {"rates", static_cast<std::int64_t>(workload.rates().count())},
                             {"samples", static_cast<std::int64_t>(samples)}}},
                .metric = Metric::flops,
                .flops = 5 * workload.items() * seti_length * std::countr_zero(seti_length),
                .poison = [&] { spikes.clear(); },
                .prepare = std::move(prepare),
                .body = each_round(std::move(run)),
                .check = [&](std::uint64_t) { return workload.check(spikes); },
                .clock = Clock::host,
                .max_rounds = 1,
                .deadline_seconds = 120};
  };

  std::optional<spectrum::Sweep> sweep;
  const auto collect = [&](std::size_t /*lane*/, std::span<const spectrum::Hit> hits) {
    for (const spectrum::Hit& hit : hits) spikes.push_back({hit.bin, hit.power});
  };
  std::vector<Case> variants{entry(
      "fused",
      [&] {
        spikes.clear();
        sweep.emplace(workload.options(), spectrum::SweepListener{.spikes = collect},
                      bench.queue().native());
      },
      [&] {
        sweep->add({workload.input().pointer(), samples});
        sweep->finish();
      })};
  std::optional<CufftSweep> usual;
  if (bench.spec().is_cuda()) {
    variants.push_back(entry(
        "cufft",
        [&] {
          if (!usual) usual.emplace(bench, workload);
        },
        [&] { spikes = usual->run(); }));
  }
  bench.measure(variants);
}

}  // namespace gpudyno
