#include "machine/burn/endurance.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/units.hpp"
#include "machine/burn/sustained.hpp"

namespace gpudyno {
namespace {

/// The power reading is a second's mean, and must have settled by the second half.
constexpr double shortest_judged_seconds = 3;
/// A clock above this share of the rated one needs no excuse.
constexpr double full_clock_share = 0.85;

bool has_dropped(const Sustained& held) {
  // Nothing heats up within a few seconds.
  return held.seconds >= 5 && held.rate && held.first_rate && *held.rate < 0.85 * *held.first_rate;
}

void judge_drop(const Evidence& gpu, const Sustained& held, Findings& findings) {
  if (!has_dropped(held)) return;
  Finding finding = gpu.slowness("rate-drop", Shortfall::explicable,
                                 formatted("Under load its rate fell from {} to {}.",
                                           format_si(held.first_rate.value(), "FLOP/s"),
                                           format_si(held.rate.value(), "FLOP/s")),
                                 "cooling that does not keep up",
                                 "Compare the clock and the temperature in the timeline.");
  if (finding.severity == Severity::warning) finding.severity = gpu.unless_laptop(finding.severity);
  findings.push_back(finding);
}

/// The least that a sound SM does per clock in this burn, with the checks between its GEMMs.
std::optional<double> least_work_per_clock(const Evidence& gpu, const Sustained& held,
                                           const Measurement& gemm) {
  const std::optional<TensorRate> rate = tensor_rate(gpu.spec(), "f16");
  if (!rate || gemm.subject.variant == "plain") return std::nullopt;
  // Our own kernel lacks the instructions that the widest tensor cores need: an H100 does 850.
  if (gemm.subject.variant == "tensor") return 0.25 * std::min(rate->least, 2048.0);
  // An H100 does 77%. A rate that fell has its own warning, and becomes a fault only further down.
  if (gpu.has_proven_floors() && !has_dropped(held)) return 0.6 * rate->least;
  return (rate->confirmed && rate->least == rate->most ? 0.5 : 0.4) * rate->least;
}

void judge_work_per_clock(const Evidence& gpu, const Sustained& held, Findings& findings) {
  const auto gemm = std::ranges::find_if(
      gpu.timed, [](const Measurement* one) { return one->subject.benchmark == "burn.multiply"; });
  const Spec& spec = gpu.spec();
  if (gemm == gpu.timed.end() || !spec.clock_hz) return;
  const double rate = std::min(held.rate.value_or((*gemm)->figure()), (*gemm)->figure());
  const double least = spec.sms * least_work_per_clock(gpu, held, **gemm).value_or(0);
  const double clock = held.clock_hz.value_or(gpu.least_capped_share() * *spec.clock_hz);
  if (rate >= least * clock) return;
  Shortfall shortfall = spec.integrated ? Shortfall::explicable : Shortfall::proven;
  if (rate < gross_share * least * clock) shortfall = Shortfall::gross;
  findings.push_back(gpu.slowness(
      "slow-burn", shortfall,
      formatted("It sustained {}{}, where a sound GPU gives at least {}.",
                format_si(rate, "FLOP/s"), held.clock_hz ? " at " + format_si(clock, "Hz") : "",
                format_si(least * clock, "FLOP/s")),
      "slow memory, or a load that the sensors do not show",
      "Run 'gpudyno run' to find the slow part, and look in dmesg for Xid errors."));
}

std::string describe_held_clock(const Evidence& gpu, const Sustained& held) {
  std::string text = formatted("Under load it held {}, {} of its rated clock",
                               format_si(held.clock_hz.value(), "Hz"),
                               format_share(held.clock_hz.value() / gpu.spec().clock_hz.value()));
  if (held.watts && gpu.sensors.power_limit_watts) {
    text +=
        formatted(", and drew {:.0f} W of {:.0f} W", *held.watts, *gpu.sensors.power_limit_watts);
  }
  return text + (held.celsius ? formatted(" at {:.0f} °C.", *held.celsius) : ".");
}

/// A point names every reason that came up within it, so the sensors' finer count must agree.
bool was_held_by(const Evidence& gpu, const Sustained& held, const std::string& reason) {
  return held.held_by.contains(reason) &&
         (gpu.sensors.slowed_seconds.empty() || gpu.slowed_seconds(reason) > held.seconds / 4);
}

/// Why a clock of this share is too low, if it is.
std::optional<Shortfall> shortfall_of_clock(const Evidence& gpu, const Sustained& held,
                                            double share) {
  if (share >= full_clock_share) return std::nullopt;
  const bool capped = was_held_by(gpu, held, slowdown::power_cap);
  const std::optional<double> drawn = gpu.share_of_power_limit(held.watts);
  const Shortfall fault = share < gross_share ? Shortfall::gross : Shortfall::proven;
  if (drawn ? *drawn >= 0.8 : capped) {
    return share < gpu.least_capped_share() ? std::optional(fault) : std::nullopt;
  }
  if (gpu.clock_is_lowered() && gpu.accepts("low-clock")) return std::nullopt;
  if (share < 0.6 || (capped && drawn < least_capped_power)) return fault;
  // A locked clock has its own warning.
  return gpu.clock_is_lowered() ? std::nullopt : std::optional(Shortfall::explicable);
}

/// A desktop GPU is built to boost until it is warm. A server's is never meant to meet that limit.
bool is_held_by_heat(const Evidence& gpu, const Sustained& held, double share) {
  if (gpu.laptop || !was_held_by(gpu, held, slowdown::thermal)) return false;
  if (gpu.has_hbm()) return share < 0.97;
  const bool at_its_limit = was_held_by(gpu, held, slowdown::power_cap) &&
                            gpu.share_of_power_limit(held.watts).value_or(0) >= 0.95;
  return share < full_clock_share && !at_its_limit;
}

void judge_held_clock(const Evidence& gpu, const Sustained& held, Findings& findings) {
  if (!held.clock_hz || !gpu.spec().clock_hz) return;
  const double share = *held.clock_hz / *gpu.spec().clock_hz;
  // The hardware's slowdowns are faults of their own.
  for (const char* reason :
       {slowdown::hardware, slowdown::hardware_thermal, slowdown::power_brake}) {
    if (was_held_by(gpu, held, reason)) return;
  }
  if (is_held_by_heat(gpu, held, share)) {
    findings.push_back({"thermal-slowdown", Severity::fault,
                        describe_held_clock(gpu, held) +
                            " Heat held it back for most of the time. The likely cause is a "
                            "failing fan or pump, dust, or a loose heat sink.",
                        "Have its cooling repaired."});
    return;
  }
  const std::optional<Shortfall> shortfall = shortfall_of_clock(gpu, held, share);
  if (!shortfall || (gpu.laptop && shortfall != Shortfall::gross)) return;
  findings.push_back(gpu.slowness(
      "slow-burn", *shortfall, describe_held_clock(gpu, held),
      held.held_by.contains(slowdown::board_limit)
          ? "a limit of its board"
          : "a power reading that is wrong, or a weak supply or regulator",
      "Watch 'nvidia-smi -q -d CLOCK,POWER,PERFORMANCE' during a burn, and power-cycle the host."));
}

}  // namespace

void judge_endurance(const Evidence& gpu, Findings& findings) {
  if (gpu.burn == nullptr) return;
  const Sustained held = sustained_in(*gpu.burn);
  judge_drop(gpu, held, findings);
  if (held.seconds < shortest_judged_seconds) return;
  judge_held_clock(gpu, held, findings);
  judge_work_per_clock(gpu, held, findings);
}

}  // namespace gpudyno
