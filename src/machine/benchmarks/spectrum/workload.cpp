#include "machine/benchmarks/spectrum/workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/format.hpp"
#include "machine/benchmarks/spectrum/gpu.hpp"
#include "machine/benchmarks/spectrum/tones.hpp"
#include "spectrum/fft/screen.hpp"

namespace gpudyno {
namespace {

constexpr double float_epsilon = 0x1p-23;
constexpr double allowed_relative_error = 1e-6;
/// A tone's bin is up to 200 times the RMS value, and its error grows with it.
constexpr double allowed_bin_ulp = 2048;
constexpr double allowed_spike_ulp = 32;

std::vector<double> segment_sums_on_host(Span floats, std::size_t segment, bool squared) {
  std::vector<double> sums(floats.bytes / sizeof(float) / segment);
#pragma omp parallel for
  for (std::size_t i = 0; i < sums.size(); ++i) {
    double sum = 0;
    for (const double value : std::span(floats.pointer<float>() + i * segment, segment)) {
      sum += squared ? value * value : value;
    }
    sums[i] = sum;
  }
  return sums;
}

}  // namespace

SpectrumWorkload::SpectrumWorkload(Bench& bench, std::size_t length, std::size_t samples)
    : bench_(&bench),
      options_{.device = bench.spec().id,
               .length = length,
               // A short row cannot reach the default threshold.
               .threshold = std::min(22.0, static_cast<double>(length) / 4),
               .threads = bench.spec().is_cpu() ? bench.spec().threads : 0},
      samples_(samples),
      input_(bench.device().allocate(samples * 2 * sizeof(float))),
      spectra_(bench.device().allocate(samples * sizeof(float))),
      spikes_(bench.device().allocate(rows() * sizeof(spectrum::Spike))) {
  bench.data().fill(input_.span(), 0);
  if (bench.spec().is_cpu()) {
    auto* values = input_.span().pointer<float>();
#pragma omp parallel for
    for (std::size_t i = 0; i < samples; ++i) add_tone(values, i, static_cast<u32>(length));
  } else {
    add_tones_on_gpu(bench, input_.span(), length);
  }
  energies_ = stretch_sums(input_.span(), true);

  const std::size_t probes = std::clamp<std::size_t>((std::size_t{1} << 17) / length, 2, 1024);
  const std::size_t row_bytes = length * 2 * sizeof(float);
  for (std::size_t i = 0; i < probes; ++i) {
    const std::size_t row = i * (rows() - 1) / (probes - 1);
    const auto values =
        read_back<float>(bench.queue(), input_.span().part(row * row_bytes, row_bytes));
    probes_.push_back({row, spectrum::exact_row(options_, values.data())});
  }
}

spectrum::Output SpectrumWorkload::output() const {
  return {{spectra_.span().pointer<float>(), samples_},
          {spikes_.span().pointer<spectrum::Spike>(), rows()}};
}

void SpectrumWorkload::poison() const {
  bench_->data().poison(spectra_.span());
  bench_->data().poison(spikes_.span());
}

/// A sum for each stretch of whole rows: of the samples' squares, or of the powers.
std::vector<double> SpectrumWorkload::stretch_sums(Span floats, bool squared) const {
  constexpr std::size_t segment_samples = 4096;
  const std::size_t segment = segment_samples * (squared ? 2 : 1);
  const std::vector<double> sums = bench_->spec().is_cpu()
                                       ? segment_sums_on_host(floats, segment, squared)
                                       : segment_sums_on_gpu(*bench_, floats, segment, squared);
  const std::size_t each = std::max<std::size_t>(1, options_.length / segment_samples);
  std::vector<double> stretches(sums.size() / each);
  for (std::size_t i = 0; i < sums.size(); ++i) stretches[i / each] += sums[i];
  return stretches;
}

Check SpectrumWorkload::check_spectra() const {
  const std::size_t length = options_.length;
  const std::vector<double> sums = stretch_sums(spectra_.span(), false);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double share = sums[i] / (energies_[i] * static_cast<double>(length));
    if (std::abs(share - 1) < 2 * allowed_relative_error) continue;
    return {.fault = formatted("the power from row {} on is {} times its samples' energy",
                               i * rows() / sums.size(), share)};
  }

  double squares = 0;
  for (const ProbedRow& probe : probes_) {
    for (const double power : probe.exact.spectrum) squares += power * power;
  }
  const double unit =
      float_epsilon * std::sqrt(squares / static_cast<double>(probes_.size() * length));
  UlpTally tally;
  for (const auto& [row, exact] : probes_) {
    const Span span = spectra_.span().part(row * length * sizeof(float), length * sizeof(float));
    const std::vector<float> powers = read_back<float>(bench_->queue(), span);
    for (std::size_t k = 0; k < length; ++k) {
      tally.add(row * length + k, std::abs(powers[k] - exact.spectrum[k]) / unit);
    }
  }
  Check check = check_ulps(tally, allowed_bin_ulp);
  const double relative = tally.error().rms_ulp * float_epsilon;
  if (check.right() && relative > allowed_relative_error) {
    check.fault = formatted("the relative L2 error is {:.2g}, and {} is allowed", relative,
                            allowed_relative_error);
  }
  return check;
}

Check SpectrumWorkload::check_spikes() const {
  const auto spikes = read_back<spectrum::Spike>(bench_->queue(), spikes_.span());
  for (std::size_t row = 0; row < spikes.size(); ++row) {
    const u32 planted = tone_bin(row, static_cast<u32>(options_.length));
    if (spikes[row].bin != planted || spikes[row].spoiled()) {
      return {.fault = formatted("row {} has a tone in bin {}, but its spike is in bin {}, at {}",
                                 row, planted, spikes[row].bin, spikes[row].power)};
    }
  }
  UlpTally tally;
  for (const auto& [row, exact] : probes_) {
    const double ratio = exact.ratios[spikes[row].bin];
    tally.add(row, ulps_off(spikes[row].power, ratio, ratio));
  }
  return check_ulps(tally, allowed_spike_ulp);
}

Check SpectrumWorkload::check_screened() const {
  const auto spikes = read_back<spectrum::Spike>(bench_->queue(), spikes_.span());
  std::size_t left_open = 0;
  for (std::size_t row = 0; row < spikes.size(); ++row) {
    const u32 planted = tone_bin(row, static_cast<u32>(options_.length));
    const bool open = spikes[row].bin >= spectrum::unsettled && !spikes[row].spoiled();
    left_open += open ? 1 : 0;
    if (open || spikes[row].bin == planted) continue;
    return {.fault = formatted("row {} has a tone in bin {}, but its spike is in bin {}", row,
                               planted, spikes[row].bin)};
  }
  if (left_open > 2 + spikes.size() / 100)
    return {.fault = formatted("{} of {} rows are left to the host", left_open, spikes.size())};
  // The noise is flat, so the weights differ from 1 only by their own error.
  for (const auto& [row, exact] : probes_) {
    if (spikes[row].bin >= spectrum::unsettled) continue;
    const double share = exact.ratios[spikes[row].bin] / static_cast<double>(options_.length);
    const double over_rest = share / (1 - share) * static_cast<double>(options_.length - 1);
    if (std::abs(std::log(spikes[row].power / over_rest)) < 1) continue;
    return {.fault = formatted("the tone of row {} is {:.4g} times the noise, not {:.4g}", row,
                               over_rest, spikes[row].power)};
  }
  return {};
}

Check SpectrumWorkload::check(const spectrum::Output& written) const {
  Check spikes = written.spikes.empty() ? Check{} : check_spikes();
  return spikes.right() && !written.spectra.empty() ? check_spectra() : spikes;
}

}  // namespace gpudyno
