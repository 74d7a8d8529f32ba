#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/findings/rules.hpp"
#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

/// The least that a sound card gives for a measurement, or nothing if that is not known.
using Floor = std::optional<double>;

double ratio_or_one(std::optional<double> seen, std::optional<double> rated) {
  return seen && rated && *rated > 0 ? *seen / *rated : 1;
}

/// A result from another writer may have no spec, and yet a limit beside each measurement.
std::optional<double> rated_or_own(std::optional<double> rated, const Measurement& one) {
  if (rated || !one.limit || one.limit->kind != LimitKind::rated) return rated;
  return one.limit->value / one.limit->boost.value_or(1);
}

Floor memory_floor(const Evidence& card, const Measurement& one) {
  // Turning the bus round between reads and writes costs time.
  static const std::map<std::string, double> shares{{"memory.read", 0.84}, {"memory.write", 0.85},
                                                    {"memory.copy", 0.79}, {"memory.scale", 0.79},
                                                    {"memory.add", 0.80},  {"memory.triad", 0.80}};
  const Spec& spec = card.spec();
  const auto share = shares.find(one.subject.benchmark);
  const std::optional<double> rated = rated_or_own(spec.rated.memory, one);
  if (share == shares.end() || !rated || one.subject.variant == "driver") return {};
  double rate = share->second * *rated;
  // GDDR has no lanes of its own for ECC.
  if (spec.memory_bus_bits.value_or(1024) < 1024) rate *= spec.ecc.value_or(false) ? 0.8 : 0.97;
  if (!card.memory_clock_is_lowered() || card.laptop || card.accepts("low-clock")) {
    rate *= std::min(1.0, ratio_or_one(card.sensors.highest_memory_clock_hz, spec.memory_clock_hz));
  }
  // On a nearly full card the arrays are short, and the start of a launch shows.
  constexpr double launch_seconds = 3e-6;
  const auto bytes = static_cast<double>(one.bytes);
  return bytes / (bytes / rate + launch_seconds);
}

/// The share of its rated clock that the card may have run at with nothing wrong.
double excused_clock_share(const Evidence& card) {
  const auto share = [&](std::optional<double> hz) {
    return ratio_or_one(hz, card.spec().clock_hz);
  };
  const Sensors& seen = card.sensors;
  if (card.laptop && !seen.highest_clock_hz) return 0.5;
  double excused = 1;
  if (card.laptop || !card.power_limit_is_lowered() || card.accepts("low-power-limit")) {
    excused = std::min(excused, share(seen.capped_clock_hz));
  }
  if (card.laptop || card.accepts("low-clock")) {
    excused = std::min(excused, share(seen.highest_clock_hz));
  }
  return excused;
}

Floor arithmetic_floor(const Evidence& card, const Measurement& one) {
  const Spec& spec = card.spec();
  const bool f64 = one.subject.text("type") == "f64";
  const std::optional<double> peak =
      rated_or_own(f64 ? spec.rated.operations.f64 : spec.rated.operations.f32, one);
  if (one.subject.benchmark != "arithmetic.fma" || !peak) return {};
  // Drivers disagree by a factor of two on cards that have only a token f64 unit.
  const bool token = f64 && spec.operations_per_clock.f64.value_or(64) < 32;
  return (token ? 0.4 : 0.85) * excused_clock_share(card) * *peak;
}

Floor transfer_floor(const Evidence& card, const Measurement& one) {
  // A degraded link has a finding of its own.
  const std::optional<double> link = card.link_is_degraded()
                                         ? link_bandwidth(*card.sensors.link)
                                         : rated_or_own(card.spec().rated.link, one);
  if (!fills_the_link(one) || !link) return {};
  // Sound hosts give 60% to 90%, and half of the lanes at most 44%.
  // Without a reading, a laptop's link may be narrower than it says.
  return (card.laptop && !card.sensors.link ? 0.2 : 0.45) * *link;
}

struct SpeedRule {
  const char* code;
  Floor (*floor)(const Evidence&, const Measurement&);
  const char* cause;
  const char* advice;
};

constexpr std::array speed_rules{
    SpeedRule{"slow-memory", memory_floor,
              "hot or failing memory, or a load that the sensors do not show",
              "Measure again. If it repeats, run 'gpudyno burn' and look in dmesg for Xid errors."},
    SpeedRule{"slow-arithmetic", arithmetic_floor,
              "a clock that is held down, or a load that the sensors do not show",
              "Watch 'nvidia-smi -q -d CLOCK,PERFORMANCE' during 'gpudyno burn'."},
    SpeedRule{"slow-transfer", transfer_floor,
              "a narrow or shared link on the way, host memory on the far socket, or the IOMMU",
              "Look at 'nvidia-smi topo -m' and 'lspci -tv', and measure from the card's socket."}};

void apply(const SpeedRule& rule, const Evidence& card, Remarks& remarks) {
  // A sweep has many sizes of one thing, and its best says what the card can do.
  std::map<std::string, std::pair<const Measurement*, double>> best;
  for (const Measurement* one : card.timed) {
    const Floor floor = rule.floor(card, *one);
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
        "{} gave {}{}, where a sound card gives at least {}", name,
        describe_rate(*one, one->figure()),
        one->limit ? formatted(" ({} of the limit)", format_share(one->limit->share)) : "",
        describe_rate(*one, floor)));
  }
  if (shortfalls.empty()) return;
  remarks.push_back(
      card.slowness(rule.code, joined(shortfalls, "; ") + ".", rule.cause, rule.advice));
}

/// A data-centre card's rated clock is its top clock; the others go well past theirs.
bool may_boost_unseen(const Evidence& card) {
  const auto named = [&](const char* word) {
    return card.spec().name.find(word) != std::string::npos;
  };
  return !card.sensors.highest_clock_hz &&
         (card.laptop ||
          std::ranges::any_of(std::array{"GeForce", "RTX", "Quadro", "TITAN"}, named));
}

enum class Bound : std::uint8_t { clock, memory_clock, link };

Bound bound_of(const Measurement& one, const Spec& spec) {
  const double rated = one.limit->value / one.limit->boost.value_or(1);
  if (one.metric == Metric::flops) return Bound::clock;
  if (spec.rated.memory && std::abs(rated / *spec.rated.memory - 1) < 1e-6)
    return Bound::memory_clock;
  return spec.rated.memory && rated > *spec.rated.memory ? Bound::clock : Bound::link;
}

bool has_rated_limit(const Measurement& one) {
  return one.seconds && one.limit && one.limit->kind == LimitKind::rated &&
         one.metric != Metric::latency;
}

void judge_excess(const Evidence& card, Remarks& remarks) {
  const Measurement* worst = nullptr;
  for (const Measurement* one : card.timed) {
    if (!has_rated_limit(*one)) continue;
    const bool unseen = may_boost_unseen(card) && bound_of(*one, card.spec()) == Bound::clock;
    if (one->limit->share <= (unseen ? 2 : 1.03)) continue;
    if (worst == nullptr || one->limit->share > worst->limit->share) worst = one;
  }
  if (worst == nullptr) return;
  remarks.push_back(
      {"over-limit", Weight::fault,
       formatted("{} gave {}, which is {} of what the hardware can do. The likely cause is a timer "
                 "that runs wrong, or a driver that misstates the card.",
                 to_string(worst->subject), describe_rate(*worst, worst->figure()),
                 format_share(worst->limit->share)),
       "Do not trust these figures. Compare 'gpudyno devices' with the card's data sheet."});
}

}  // namespace

bool fills_the_link(const Measurement& one) {
  const Subject& subject = one.subject;
  return (subject.benchmark == "transfer.upload" || subject.benchmark == "transfer.download") &&
         subject.variant == "pinned" && one.bytes >= 16 * MiB;
}

void judge_speed(const Evidence& card, Remarks& remarks) {
  for (const SpeedRule& rule : speed_rules) apply(rule, card, remarks);
  judge_excess(card, remarks);
}

void allow_for_boost(Result& result) {
  std::map<std::pair<std::string_view, std::string_view>, const DeviceRecord*> devices;
  for (const DeviceRecord& device : result.devices)
    devices[{device.host, device.spec.id}] = &device;
  for (Measurement& one : result.measurements) {
    const DeviceRecord* device = devices[{one.host, one.device}];
    if (device == nullptr || !has_rated_limit(one)) continue;
    const Spec& spec = device->spec;
    const Bound bound = bound_of(one, spec);
    double boost = 1;
    if (device->sensors && bound == Bound::clock) {
      boost = ratio_or_one(device->sensors->highest_clock_hz, spec.clock_hz);
    } else if (device->sensors && bound == Bound::memory_clock) {
      boost = ratio_or_one(device->sensors->highest_memory_clock_hz, spec.memory_clock_hz);
    }
    // NVML rounds to whole megahertz.
    if (boost < 1.002) boost = 1;
    one.set_limit(one.limit->value * (boost / one.limit->boost.value_or(1)), LimitKind::rated);
    if (boost > 1) one.limit->boost = boost;
  }
}

}  // namespace gpudyno
