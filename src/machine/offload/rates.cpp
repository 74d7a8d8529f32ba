#include "machine/offload/rates.hpp"

#include <algorithm>
#include <cmath>

#include "core/units.hpp"

namespace gpudyno::offload {
namespace {

RateCurve curve_of(const Measurements& timed, const std::string& benchmark,
                   const std::string& detail, std::uint64_t Measurement::* work,
                   const auto& counts) {
  RateCurve curve{detail.empty() ? benchmark : benchmark + " " + detail};
  for (const Measurement* one : timed) {
    if (one->seconds && one->subject.benchmark == benchmark && one->*work > 0 && counts(*one)) {
      curve.add(one->*work, one->seconds->median);
      curve.library = one->library;
    }
  }
  return curve;
}

RateCurve peak_of(RateCurve curve) {
  if (curve.rates.empty()) return curve;
  const auto best =
      *std::ranges::max_element(curve.rates, {}, [](const auto& point) { return point.second; });
  return {curve.source, {best}, curve.library};
}

RateCurve arithmetic_in(const std::string& type, const OffloadJob& job, const Measurements& timed) {
  const RateCurve products =
      curve_of(timed, "gemm.multiply", type, &Measurement::flops, [&](const Measurement& one) {
        const std::string& variant = one.subject.variant;
        // The lower variants say what a GEMM gets there, but not what the device can do.
        return one.subject.text("type") == type && variant != "serial" &&
               (job.gemm_size || variant == "vendor" || variant == "tuned");
      });
  if (!job.plain_fma && !products.rates.empty())
    return job.gemm_size ? products : peak_of(products);
  const std::map<std::string, std::string> others{{"f16", "arithmetic.half"},
                                                  {"i32", "arithmetic.integer"}};
  return peak_of(curve_of(
      timed, others.contains(type) ? others.at(type) : "arithmetic.fma", type, &Measurement::flops,
      [&](const Measurement& one) { return one.subject.text("type") == type; }));
}

RateCurve memory_of(const Measurements& timed) {
  // A CPU's caches hold jobs of some size, and waking its threads takes a while.
  RateCurve curve =
      curve_of(timed, "offload.add", "direct", &Measurement::bytes,
               [](const Measurement& one) { return one.subject.variant == "direct"; });
  if (curve.rates.size() > 1) return curve;
  curve = {};
  for (const char* benchmark : {"memory.add", "memory.read", "memory.copy", "memory.triad"}) {
    const RateCurve found = curve_of(timed, benchmark, "", &Measurement::bytes,
                                     [](const Measurement&) { return true; });
    if (!found.rates.empty() || curve.rates.empty()) curve = peak_of(found);
  }
  return curve;
}

/// Short copies are mostly overhead, which is counted apart.
RateCurve link_of(const Measurements& timed, const char* benchmark, const OffloadJob& job) {
  return curve_of(timed, benchmark, job.host_memory, &Measurement::bytes,
                  [&](const Measurement& one) {
                    return one.subject.variant == job.host_memory && one.bytes >= MiB;
                  });
}

std::optional<double> overhead_of(const Measurements& timed) {
  std::optional<double> least;
  for (const Measurement* one : timed) {
    if (!one->seconds || one->subject.benchmark != "offload.add" || one->bytes > 64 * KiB) continue;
    least = std::min(least.value_or(INFINITY), one->seconds->median);
  }
  return least;
}

}  // namespace

void RateCurve::add(double work, double seconds) {
  rates[work] = std::max(rates[work], work / seconds);
}

double RateCurve::rate_at(double work) const {
  const auto above = rates.lower_bound(work);
  if (above == rates.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == rates.end()) return below->second;
  const double along = std::log(work / below->first) / std::log(above->first / below->first);
  return below->second * std::pow(above->second / below->second, along);
}

DeviceRates rates_for(const OffloadJob& job, const Spec& spec, const Measurements& measured) {
  DeviceRates rates{.arithmetic = arithmetic_in(job.type, job, measured),
                    .memory = memory_of(measured)};
  const bool narrow = job.type == "tf32" || job.type.ends_with("16");
  // A CPU does those in f32, and so does a GPU without its tensor cores.
  if (narrow && (spec.is_cpu() || (job.plain_fma && job.type != "f16"))) {
    rates.arithmetic = arithmetic_in("f32", job, measured);
  } else if (narrow && rates.arithmetic.rates.empty() && !job.plain_fma) {
    rates.arithmetic.source = "gemm.multiply " + job.type;
  }
  const auto need = [&](const RateCurve& curve, double work) {
    if (work > 0 && curve.rates.empty()) rates.missing.push_back(curve.source);
  };
  need(rates.arithmetic, job.operations);
  need(rates.memory, job.touched);
  if (spec.is_cpu()) return rates;
  rates.up = link_of(measured, "transfer.upload", job);
  rates.down = link_of(measured, "transfer.download", job);
  rates.overhead_seconds = overhead_of(measured);
  need(rates.up, job.up);
  need(rates.down, job.down);
  return rates;
}

}  // namespace gpudyno::offload
