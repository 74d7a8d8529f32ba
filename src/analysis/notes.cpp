#include "analysis/notes.hpp"

#include <algorithm>
#include <map>

#include "analysis/core_ranking.hpp"
#include "analysis/hybrid_note.hpp"
#include "analysis/offload/amdahl.hpp"
#include "analysis/probe_notes.hpp"
#include "analysis/products.hpp"
#include "analysis/sustained.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

using Measured = std::vector<const Measurement*>;

const Measurement* fma_of(const Measured& measured, const std::string& type) {
  const auto found = std::ranges::find_if(measured, [&](const Measurement* one) {
    return one->subject.benchmark == "arithmetic.fma" && one->subject.text("type") == type;
  });
  return found == measured.end() ? nullptr : *found;
}

std::string precision_ratio(const Spec& /*spec*/, const Measured& measured) {
  const Measurement* f32 = fma_of(measured, "f32");
  const Measurement* f64 = fma_of(measured, "f64");
  if (f32 == nullptr || f64 == nullptr) return "";
  return formatted("The f64:f32 ratio is 1:{}.",
                   format_number(f32->flop_rate() / f64->flop_rate()));
}

/// Whichever limit the kernel uses more of binds it.
std::string what_binds(const Measurement& kernel, std::optional<double> arithmetic_limit) {
  if (!kernel.limit) return "";
  const double memory = kernel.limit->share;
  std::string evidence = formatted("it moves {} of the copy rate", format_share(memory));
  const double arithmetic = arithmetic_limit ? kernel.flop_rate() / *arithmetic_limit : 0;
  if (arithmetic_limit)
    evidence += formatted(" and uses {} of the f32 rate", format_share(arithmetic));
  if (std::max(memory, arithmetic) < 0.5) return formatted(" Neither limit is near: {}.", evidence);
  return formatted(" {} binds: {}.", memory >= arithmetic ? "Memory" : "Arithmetic", evidence);
}

std::string best_power_kernel(const Spec& spec, const Measured& measured) {
  Measured kernels = measured;
  std::erase_if(kernels, [](const Measurement* one) {
    return one->subject.benchmark != "powerspectrum.kernel";
  });
  if (kernels.empty()) return "";
  const Measurement& best = *std::ranges::max(kernels, {}, &Measurement::bandwidth);
  const auto ties = std::ranges::count_if(kernels, [&](const Measurement* one) {
    return one != &best && tied(one->seconds.value(), best.seconds.value());
  });
  const Measurement* fma = fma_of(measured, "f32");
  return formatted("The best power-spectrum kernel is {} at {}{}.{}", best.subject.variant,
                   count_of(best.subject.integer("threads").value_or(0), "thread"),
                   ties > 0 ? formatted(", tied with {} more", ties) : "",
                   what_binds(best, fma != nullptr ? fma->flop_rate() : spec.rated.operations.f32));
}

std::string fused_against_cufft(const Spec& /*spec*/, const Measured& measured) {
  std::vector<double> ratios;
  for (const Measurement* rival : measured) {
    if (rival->subject.benchmark != "spectrum.spectra" || rival->subject.variant != "cufft")
      continue;
    const Subject fused{rival->subject.benchmark, "fused", rival->subject.params};
    const auto ours = std::ranges::find(measured, fused, &Measurement::subject);
    if (ours != measured.end()) ratios.push_back((*ours)->bandwidth() / rival->bandwidth());
  }
  if (ratios.empty()) return "";
  const auto [least, most] = std::ranges::minmax(ratios);
  return formatted(
      "Fused spectra run at {:.1f}{} times the speed of cuFFT with power and peak kernels.", least,
      ratios.size() > 1 ? formatted(" to {:.1f}", most) : "");
}

}  // namespace

std::vector<Note> notes_on(const Result& result) {
  std::vector<Note> notes;
  std::map<std::pair<std::string_view, std::string_view>, const Timeline*> burns;
  for (const Timeline& burn : result.timelines) burns[{burn.host, burn.device}] = &burn;
  std::vector<Measured> by_device = measurements_by_device(result);
  std::map<std::string_view, Measured> cpus;
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    if (result.devices[i].spec.is_cpu()) cpus[result.devices[i].host] = by_device[i];
  }
  for (std::size_t i = 0; i < by_device.size(); ++i) {
    std::erase_if(by_device[i], [](const Measurement* one) { return !one->seconds; });
    const DeviceRecord& device = result.devices[i];
    const auto add = [&](const char* group, auto sentence) {
      const std::string text = sentence(device.spec, by_device[i]);
      if (!text.empty()) notes.push_back({device.host, device.spec.id, group, text});
    };
    add("arithmetic", precision_ratio);
    add("powerspectrum", best_power_kernel);
    add("spectrum", fused_against_cufft);
    for (const std::string& text :
         gemm::describe_products(device.spec, by_device[i], cpus[device.host])) {
      notes.push_back({device.host, device.spec.id, "gemm", text});
    }
    add("offload", [](const Spec&, const Measured& measured) {
      return offload::describe_scaling(offload::thread_scaling(measured));
    });
    add("cores", describe_best_cores);
    add("hybrid", describe_hybrid);
    add("access", access_lesson);
    add("atomics", atomics_lesson);
    add("warp", warp_lesson);
    add("registers", registers_lesson);
    add("precision", precision_lesson);
    if (const Timeline* burn = burns[{device.host, device.spec.id}]) {
      notes.push_back({device.host, device.spec.id, "burn", describe_burn(*burn, device.sensors)});
    }
  }
  return notes;
}

}  // namespace gpudyno
