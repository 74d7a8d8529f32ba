#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"
#include "machine/verdict/floors.hpp"
#include "machine/verdict/rules.hpp"

namespace gpudyno {
namespace {

struct SpeedRule {
  Bound bound;
  const char* code;
  const char* cause;
  const char* advice;
};

constexpr std::array speed_rules{
    SpeedRule{Bound::memory, "slow-memory",
              "hot or failing memory, a load that the sensors do not show, or a driver that "
              "overstates the bus",
              "Measure again. If it repeats, run 'gpudyno burn' and look in dmesg for Xid errors."},
    SpeedRule{Bound::arithmetic, "slow-arithmetic",
              "a clock that is held down, a power mode, or a model that is sold with less",
              "Watch 'nvidia-smi -q -d CLOCK,PERFORMANCE' during 'gpudyno burn'."},
    SpeedRule{Bound::gemm, "slow-gemm",
              "a weak power supply, failing memory or caches, or a damaged cuBLAS",
              "Run 'gpudyno burn', and watch its clock and its power."},
    SpeedRule{Bound::link, "slow-transfer",
              "a narrow or shared link on the way, host memory on the far socket, or the IOMMU",
              "Look at 'nvidia-smi topo -m' and 'lspci -tv', and measure from the GPU's socket."}};

void apply(const SpeedRule& rule, const Evidence& gpu, Findings& findings) {
  // A series has many sizes of one thing, and its best says what the GPU can do.
  std::map<std::string, std::pair<const Measurement*, Floor>> best;
  for (const Measurement* one : gpu.timed) {
    const Traits traits = traits_of(*one);
    if (traits.bound != rule.bound) continue;
    const std::optional<Floor> floor = floor_for(gpu, *one, traits);
    if (!floor) continue;
    const std::string type = one->subject.text("type");
    auto& [kept, kept_floor] = best[one->subject.benchmark + (type.empty() ? "" : " " + type)];
    if (kept != nullptr && kept->figure() >= one->figure()) continue;
    kept = one;
    kept_floor = *floor;
  }
  std::vector<std::string> shortfalls;
  Shortfall worst = Shortfall::explicable;
  for (const auto& [name, entry] : best) {
    const auto& [one, floor] = entry;
    if (one->figure() >= floor.expected) continue;
    worst = std::max(worst, floor.shortfall_of(one->figure()));
    shortfalls.push_back(formatted(
        "{} gave {}{}, where at least {} is expected", name, describe_rate(*one, one->figure()),
        one->limit ? formatted(" ({} of the limit)", format_share(one->limit->share)) : "",
        describe_rate(*one, floor.expected)));
  }
  if (shortfalls.empty()) return;
  findings.push_back(
      gpu.slowness(rule.code, worst, joined(shortfalls, "; ") + ".", rule.cause, rule.advice));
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
    if (!has_rated_limit(*one) || traits_of(*one).may_pass_limit) continue;
    const std::optional<TensorRate> tensor = tensor_rate(gpu.spec(), one->subject.text("type"));
    if (tensor && !tensor->confirmed && traits_of(*one).bound == Bound::gemm) continue;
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
