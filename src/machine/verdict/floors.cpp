#include "machine/verdict/floors.hpp"

#include <algorithm>
#include <cmath>

#include "core/rated.hpp"

namespace gpudyno {
namespace {

/// A result from another writer may have no spec, and yet a limit beside each measurement.
std::optional<double> rated_or_own(std::optional<double> rated, const Measurement& one) {
  if (rated || !one.limit || one.limit->kind != LimitKind::rated) return rated;
  return one.limit->value / one.limit->boost.value_or(1);
}

/// In short work, as on a nearly full GPU, the start of a launch shows.
double with_launch(double rate, std::uint64_t amount, double launch_seconds) {
  const auto work = static_cast<double>(amount);
  return work / (work / rate + launch_seconds);
}

std::optional<Floor> memory_floor(const Evidence& gpu, const Measurement& one, double share) {
  const Spec& spec = gpu.spec();
  const std::optional<double> rated = rated_or_own(spec.rated.memory, one);
  if (!rated) return {};
  double rate = share * *rated;
  // GDDR has no lanes of its own for ECC.
  if (spec.memory_bus_bits && !gpu.has_hbm()) rate *= spec.ecc.value_or(false) ? 0.8 : 0.97;
  if (!gpu.memory_clock_is_lowered() || gpu.laptop || gpu.accepts("low-clock")) {
    rate *= std::min(1.0, ratio_or_one(gpu.sensors.highest_memory_clock_hz, spec.memory_clock_hz));
  }
  rate = with_launch(rate, one.bytes, 3e-6);
  // A power mode lowers an integrated GPU's memory clock too, and the CPU shares its bus.
  if (spec.integrated) return Floor{rate, gross_share * rate, 0.04 * *rated};
  // Other memory may be less efficient, and some drivers count lanes of the bus that are not used.
  return Floor{rate, gpu.has_proven_floors() ? rate : 0.85 * rate, 0.04 * *rated};
}

/// The share of its rated clock that the power limit excuses, if the cap held it at `clock`.
double share_left_by_cap(const Evidence& gpu, std::optional<double> clock) {
  const Sensors& seen = gpu.sensors;
  if (!gpu.laptop) {
    if (gpu.power_limit_is_lowered() && !gpu.accepts("low-power-limit")) return 1;
    // A load of less than a second does not fill the reading's mean.
    const double drawn = gpu.share_of_power_limit(seen.highest_watts).value_or(1);
    if (drawn < least_capped_power * std::min(1.0, seen.load_seconds)) return 1;
  }
  return std::clamp(ratio_or_one(clock, gpu.spec().clock_hz), gpu.least_capped_share(), 1.0);
}

/// The share of its rated clock that the GPU may have run at with nothing wrong.
double excused_clock_share(const Evidence& gpu) {
  const Sensors& seen = gpu.sensors;
  if (gpu.laptop && !seen.highest_clock_hz) return 0.5;
  const double capped = share_left_by_cap(gpu, seen.capped_clock_hz);
  const double highest = ratio_or_one(seen.highest_clock_hz, gpu.spec().clock_hz);
  if (gpu.accepts("low-clock")) return std::min(capped, highest);
  if (gpu.laptop || gpu.spec().integrated) return std::min(capped, std::max(highest, gross_share));
  return capped;
}

bool is_f64(const Measurement& one) { return one.subject.text("type") == "f64"; }

std::optional<double> fma_peak_for(const Evidence& gpu, const Measurement& one) {
  const ByType& peaks = gpu.spec().rated.operations;
  return is_f64(one) ? peaks.f64 : peaks.f32;
}

/// For work that the clock bounds. `full` is what a sound GPU gives at its rated clock.
Floor compute_floor(const Evidence& gpu, const Measurement& one, double full, double clock_share) {
  const Spec& spec = gpu.spec();
  // Drivers disagree by a factor of two on GPUs that have only a token f64 unit.
  if (is_f64(one) && spec.operations_per_clock.f64.value_or(64) < 32) full *= 0.47;
  Floor floor{full * clock_share, full * clock_share, full * gross_share};
  // Without a reading, a power mode or a small power budget may have held the clock.
  if (!gpu.sensors.highest_clock_hz && !gpu.has_proven_floors()) {
    floor.least = std::min(floor.least, spec.integrated ? floor.gross : full / 2);
  }
  // Some Hopper models keep one f64 lane in 32, which their architecture does not tell.
  const double share = ratio_or_one(one.figure(), fma_peak_for(gpu, one));
  if (is_f64(one) && spec.architecture == "sm_90" && share > 0.02 && share < 0.04) floor.least = 0;
  return floor;
}

std::optional<Floor> arithmetic_floor(const Evidence& gpu, const Measurement& one, double share) {
  const std::optional<double> peak = rated_or_own(fma_peak_for(gpu, one), one);
  if (!peak) return {};
  return compute_floor(gpu, one, share * *peak, excused_clock_share(gpu));
}

std::optional<double> gemm_peak(const Evidence& gpu, const Measurement& one) {
  const Spec& spec = gpu.spec();
  const std::string type = one.subject.text("type");
  if (type == "f32" || type == "f64") {
    const std::optional<double> own = rated_or_own(std::nullopt, one);
    return own ? own : fma_peak_for(gpu, one);
  }
  const std::optional<TensorRate> rate = tensor_rate(spec, type);
  if (!rate || rate->least == 0 || !spec.clock_hz) return std::nullopt;
  return spec.sms * rate->least * *spec.clock_hz;
}

std::optional<Floor> gemm_floor(const Evidence& gpu, const Measurement& one, const Traits& traits) {
  const std::optional<double> peak = gemm_peak(gpu, one);
  if (!peak || !gpu.spec().is_cuda()) return {};
  double clock_share = excused_clock_share(gpu);
  // A GEMM draws more power than anything else that is measured.
  if (gpu.slowed_seconds(slowdown::power_cap) > 0) {
    clock_share = std::min(clock_share, share_left_by_cap(gpu, gpu.sensors.lowest_clock_hz));
  }
  // What slows plain arithmetic has a finding of its own.
  const std::optional<double> fma = measured_roof(gpu.timed, is_f64(one) ? "f64" : "f32");
  clock_share = std::min(clock_share, ratio_or_one(fma, fma_peak_for(gpu, one)));
  // The last wave of tiles leaves SMs idle.
  const double waves = traits.tiles / std::max(gpu.spec().sms, 1);
  const double full = traits.sound_share * *peak * waves / std::ceil(waves);
  Floor floor = compute_floor(gpu, one, with_launch(full, one.flops, 10e-6), clock_share);
  if (!gpu.has_proven_floors()) floor.least *= 2.0 / 3;
  return floor;
}

std::optional<Floor> transfer_floor(const Evidence& gpu, const Measurement& one, double share) {
  // A degraded link has a finding of its own.
  const std::optional<double> path = rated_or_own(gpu.path_bandwidth(), one);
  if (!path) return {};
  // Without a reading, a laptop's link may be narrower than it says.
  const double expected = (gpu.laptop && !gpu.sensors.link ? 0.2 : share) * *path;
  // The far socket can leave a quarter, and an uplink that we cannot see less. But what copies the
  // other way get through is no such limit.
  double least = (gpu.sensors.hops.empty() ? 0.125 : 0.2) * *path;
  for (const Measurement* other : gpu.timed) {
    if (other->bytes == one.bytes && traits_of(*other).bound == Bound::link) {
      least = std::max(least, other->figure() / 3);
    }
  }
  return Floor{expected, least, 0.01 * *path};
}

}  // namespace

std::optional<Floor> floor_for(const Evidence& gpu, const Measurement& one, const Traits& traits) {
  switch (traits.bound) {
    case Bound::memory:
      return memory_floor(gpu, one, traits.sound_share);
    case Bound::arithmetic:
      return arithmetic_floor(gpu, one, traits.sound_share);
    case Bound::gemm:
      return gemm_floor(gpu, one, traits);
    case Bound::link:
      return transfer_floor(gpu, one, traits.sound_share);
    default:
      return std::nullopt;
  }
}

}  // namespace gpudyno
