#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"
#include "machine/verdict/rules.hpp"

namespace gpudyno {
namespace {

/// The least that a sound GPU gives for a measurement, or nothing if that is not known.
using Floor = std::optional<double>;

double ratio_or_one(std::optional<double> seen, std::optional<double> rated) {
  return seen && rated && *rated > 0 ? *seen / *rated : 1;
}

/// A result from another writer may have no spec, and yet a limit beside each measurement.
std::optional<double> rated_or_own(std::optional<double> rated, const Measurement& one) {
  if (rated || !one.limit || one.limit->kind != LimitKind::rated) return rated;
  return one.limit->value / one.limit->boost.value_or(1);
}

Floor memory_floor(const Evidence& gpu, const Measurement& one, double share) {
  const Spec& spec = gpu.spec();
  const std::optional<double> rated = rated_or_own(spec.rated.memory, one);
  if (!rated) return {};
  double rate = share * *rated;
  // GDDR has no lanes of its own for ECC.
  if (spec.memory_bus_bits.value_or(1024) < 1024) rate *= spec.ecc.value_or(false) ? 0.8 : 0.97;
  if (!gpu.memory_clock_is_lowered() || gpu.laptop || gpu.accepts("low-clock")) {
    rate *= std::min(1.0, ratio_or_one(gpu.sensors.highest_memory_clock_hz, spec.memory_clock_hz));
  }
  // On a nearly full GPU the arrays are short, and the start of a launch shows.
  constexpr double launch_seconds = 3e-6;
  const auto bytes = static_cast<double>(one.bytes);
  return bytes / (bytes / rate + launch_seconds);
}

/// The share of its rated clock that the GPU may have run at with nothing wrong.
double excused_clock_share(const Evidence& gpu) {
  const auto share = [&](std::optional<double> hz) {
    return ratio_or_one(hz, gpu.spec().clock_hz);
  };
  const Sensors& seen = gpu.sensors;
  if (gpu.laptop && !seen.highest_clock_hz) return 0.5;
  double excused = 1;
  if (gpu.laptop || !gpu.power_limit_is_lowered() || gpu.accepts("low-power-limit")) {
    excused = std::min(excused, share(seen.capped_clock_hz));
  }
  if (gpu.laptop || gpu.accepts("low-clock")) {
    excused = std::min(excused, share(seen.highest_clock_hz));
  }
  return excused;
}

Floor arithmetic_floor(const Evidence& gpu, const Measurement& one, double share) {
  const Spec& spec = gpu.spec();
  const bool f64 = one.subject.text("type") == "f64";
  const std::optional<double> peak =
      rated_or_own(f64 ? spec.rated.operations.f64 : spec.rated.operations.f32, one);
  if (!peak) return {};
  // Drivers disagree by a factor of two on GPUs that have only a token f64 unit.
  const bool token = f64 && spec.operations_per_clock.f64.value_or(64) < 32;
  return (token ? 0.4 : share) * excused_clock_share(gpu) * *peak;
}

Floor transfer_floor(const Evidence& gpu, const Measurement& one, double share) {
  // A degraded link has a finding of its own.
  const std::optional<double> link = gpu.link_is_degraded()
                                         ? link_bandwidth(*gpu.sensors.link)
                                         : rated_or_own(gpu.spec().rated.link, one);
  if (!link) return {};
  // Without a reading, a laptop's link may be narrower than it says.
  return (gpu.laptop && !gpu.sensors.link ? 0.2 : share) * *link;
}

struct SpeedRule {
  Bound bound;
  const char* code;
  Floor (*floor)(const Evidence&, const Measurement&, double share);
  const char* cause;
  const char* advice;
};

constexpr std::array speed_rules{
    SpeedRule{Bound::memory, "slow-memory", memory_floor,
              "hot or failing memory, or a load that the sensors do not show",
              "Measure again. If it repeats, run 'gpudyno burn' and look in dmesg for Xid errors."},
    SpeedRule{Bound::arithmetic, "slow-arithmetic", arithmetic_floor,
              "a clock that is held down, or a load that the sensors do not show",
              "Watch 'nvidia-smi -q -d CLOCK,PERFORMANCE' during 'gpudyno burn'."},
    SpeedRule{Bound::link, "slow-transfer", transfer_floor,
              "a narrow or shared link on the way, host memory on the far socket, or the IOMMU",
              "Look at 'nvidia-smi topo -m' and 'lspci -tv', and measure from the GPU's socket."}};

void apply(const SpeedRule& rule, const Evidence& gpu, Findings& findings) {
  // A series has many sizes of one thing, and its best says what the GPU can do.
  std::map<std::string, std::pair<const Measurement*, double>> best;
  for (const Measurement* one : gpu.timed) {
    const Traits traits = traits_of(*one);
    if (traits.bound != rule.bound) continue;
    const Floor floor = rule.floor(gpu, *one, traits.sound_share);
    if (!floor) continue;
    const std::string type = one->subject.text("type");
    auto& [kept, kept_floor] = best[one->subject.benchmark + (type.empty() ? "" : " " + type)];
    if (kept != nullptr && kept->figure() >= one->figure()) continue;
    kept = one;
    kept_floor = *floor;
  }
  std::vector<std::string> shortfalls;
  for (const auto& [name, entry] : best) {
    const auto& [one, floor] = entry;
    if (one->figure() >= floor) continue;
    shortfalls.push_back(formatted(
        "{} gave {}{}, where a sound GPU gives at least {}", name,
        describe_rate(*one, one->figure()),
        one->limit ? formatted(" ({} of the limit)", format_share(one->limit->share)) : "",
        describe_rate(*one, floor)));
  }
  if (shortfalls.empty()) return;
  findings.push_back(
      gpu.slowness(rule.code, joined(shortfalls, "; ") + ".", rule.cause, rule.advice));
}

/// A data-centre GPU's rated clock is its top clock; the others go well past theirs.
bool may_boost_unseen(const Evidence& gpu) {
  const auto named = [&](const char* word) {
    return gpu.spec().name.find(word) != std::string::npos;
  };
  return !gpu.sensors.highest_clock_hz &&
         (gpu.laptop ||
          std::ranges::any_of(std::array{"GeForce", "RTX", "Quadro", "TITAN"}, named));
}

/// What a rated limit grows with.
enum class Follows : std::uint8_t { clock, memory_clock, link };

Follows what_it_follows(const Measurement& one, const Spec& spec) {
  const double rated = one.limit->value / one.limit->boost.value_or(1);
  if (one.metric == Metric::flops) return Follows::clock;
  if (spec.rated.memory && std::abs(rated / *spec.rated.memory - 1) < 1e-6)
    return Follows::memory_clock;
  return spec.rated.memory && rated > *spec.rated.memory ? Follows::clock : Follows::link;
}

bool has_rated_limit(const Measurement& one) {
  return one.seconds && one.limit && one.limit->kind == LimitKind::rated &&
         one.metric != Metric::latency;
}

void judge_excess(const Evidence& gpu, Findings& findings) {
  const Measurement* worst = nullptr;
  for (const Measurement* one : gpu.timed) {
    if (!has_rated_limit(*one)) continue;
    const bool unseen =
        may_boost_unseen(gpu) && what_it_follows(*one, gpu.spec()) == Follows::clock;
    if (one->limit->share <= (unseen ? 2 : most_of_a_limit)) continue;
    if (worst == nullptr || one->limit->share > worst->limit->share) worst = one;
  }
  if (worst == nullptr) return;
  findings.push_back(
      {"over-limit", Severity::fault,
       formatted("{} gave {}, which is {} of what the hardware can do. The likely cause is a timer "
                 "that runs wrong, or a driver that misstates the GPU.",
                 to_string(worst->subject), describe_rate(*worst, worst->figure()),
                 format_share(worst->limit->share)),
       "Do not trust these figures. Compare 'gpudyno devices' with the GPU's data sheet."});
}

}  // namespace

void judge_speed(const Evidence& gpu, Findings& findings) {
  for (const SpeedRule& rule : speed_rules) apply(rule, gpu, findings);
  judge_excess(gpu, findings);
}

void allow_for_boost(Result& result) {
  std::map<std::pair<std::string_view, std::string_view>, const DeviceRecord*> devices;
  for (const DeviceRecord& device : result.devices)
    devices[{device.host, device.spec.id}] = &device;
  for (Measurement& one : result.measurements) {
    const DeviceRecord* device = devices[{one.host, one.device}];
    if (device == nullptr || !has_rated_limit(one)) continue;
    const Spec& spec = device->spec;
    const Follows follows = what_it_follows(one, spec);
    double boost = 1;
    if (device->sensors && follows == Follows::clock) {
      boost = ratio_or_one(device->sensors->highest_clock_hz, spec.clock_hz);
    } else if (device->sensors && follows == Follows::memory_clock) {
      boost = ratio_or_one(device->sensors->highest_memory_clock_hz, spec.memory_clock_hz);
    }
    // NVML rounds to whole megahertz.
    if (boost < 1.002) boost = 1;
    one.set_limit(one.limit->value * (boost / one.limit->boost.value_or(1)), LimitKind::rated);
    if (boost > 1) one.limit->boost = boost;
  }
}

}  // namespace gpudyno
