#include "spectrum/sweeping.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <random>

namespace gpudyno::spectrum {

namespace {

Swept run_sweep(const SweepOptions& options, std::span<const std::byte> samples,
                std::size_t piece) {
  const std::size_t last = options.lanes.size() - 1;
  Swept found;
  std::optional<Sweep> sweep;
  const auto spikes = [&](std::size_t lane, std::span<const Hit> hits) {
    if (lane == last) found.spikes.insert(found.spikes.end(), hits.begin(), hits.end());
  };
  const auto pulses = [&](std::size_t lane, std::span<const Hit> hits) {
    for (const Hit& hit : hits.first(lane == last ? hits.size() : 0)) {
      found.pulses.push_back(hit);
      if (found.profiles.size() < 3) found.profiles.push_back(sweep->profile(lane, hit));
    }
  };
  const auto rows = [&](std::size_t lane, std::uint64_t /*first*/, const Output& output) {
    if (lane == last)
      found.spectra.insert(found.spectra.end(), output.spectra.begin(), output.spectra.end());
  };
  sweep.emplace(options, SweepListener{spikes, pulses, rows});
  const std::size_t bytes = sample_bytes(options.lanes[0].format);
  for (std::size_t done = 0; done < samples.size() / bytes; done += piece) {
    sweep->add({&samples[done * bytes], std::min(piece, samples.size() / bytes - done)});
  }
  sweep->finish();
  found.status = sweep->status(last);
  return found;
}

}  // namespace

Swept sweep_of(const SweepOptions& options, std::span<const std::byte> samples, std::size_t piece) {
  SweepOptions seti = options;
  seti.detector = Detector::seti;
  return run_sweep(seti, samples, piece);
}

Swept local_sweep_of(const SweepOptions& options, const ComplexFloats& samples, std::size_t piece) {
  return run_sweep(options, std::as_bytes(std::span(samples)), piece);
}

Swept sweep_of(const SweepOptions& options, const ComplexFloats& samples, std::size_t piece) {
  return sweep_of(options, std::as_bytes(std::span(samples)), piece);
}

ComplexFloats gaussian_noise(std::size_t samples, std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return (static_cast<float>(random() >> 9) + 0.5F) * 0x1p-23F; };
  ComplexFloats values(samples);
  for (auto& value : values) {
    const float size = std::sqrt(-std::log(uniform()));
    value = std::polar(size, 2 * std::numbers::pi_v<float> * uniform());
  }
  return values;
}

void add_signal(ComplexFloats& samples, double amplitude, double cycles, double chirp,
                std::size_t on, std::size_t period) {
  for (std::size_t n = 0; n < samples.size(); ++n) {
    if (n % period >= on) continue;
    const auto time = static_cast<double>(n);
    samples[n] += std::polar(amplitude, 2 * std::numbers::pi * time * (cycles + chirp * time / 2));
  }
}

bool same_hit(const Hit& a, const Hit& b) {
  return a.row == b.row && a.bin == b.bin && a.power == b.power && a.chirp == b.chirp &&
         a.period_rows == b.period_rows && a.score == b.score && a.merged == b.merged;
}

testing::AssertionResult same_hits(const std::vector<Hit>& a, const std::vector<Hit>& b) {
  if (a.empty()) return testing::AssertionFailure() << "there are no hits to compare";
  const auto [left, right] = std::ranges::mismatch(a, b, same_hit);
  if (left == a.end() && right == b.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "of " << a.size() << " and " << b.size() << " hits, " << left - a.begin() << " differs";
}

}  // namespace gpudyno::spectrum
