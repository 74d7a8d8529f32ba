#include <algorithm>

#include "core/format.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/benchmarks/groups.hpp"

namespace gpudyno {
namespace {

Sentences fused_against_cufft(const NoteSource& source) {
  const Measurements& measured = source.timed;
  std::vector<double> ratios;
  for (const Measurement* variant : measured) {
    if (variant->subject.benchmark != "spectrum.spectra" || variant->subject.variant != "cufft")
      continue;
    const Subject fused{variant->subject.benchmark, "fused", variant->subject.params};
    const auto ours = std::ranges::find(measured, fused, &Measurement::subject);
    if (ours != measured.end()) ratios.push_back((*ours)->bandwidth() / variant->bandwidth());
  }
  if (ratios.empty()) return {};
  const auto [least, most] = std::ranges::minmax(ratios);
  return {formatted(
      "Fused spectra run at {:.1f}{} times the speed of cuFFT with power and peak kernels.", least,
      ratios.size() > 1 ? formatted(" to {:.1f}", most) : "")};
}

}  // namespace

Description spectrum_description() {
  return {.group = "spectrum",
          .traits = [](const Measurement&) { return Traits{.headline_per_variant = true}; },
          .notes = fused_against_cufft};
}

}  // namespace gpudyno
