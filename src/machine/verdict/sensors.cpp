#include "machine/verdict/rules.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/benchmarks/description.hpp"

namespace gpudyno {
namespace {

void judge_alarms(const Sensors& seen, Findings& findings) {
  if (seen.lost.value_or(false)) {
    findings.push_back({"gpu-lost", Severity::fault,
                        "The driver can no longer reach it. The likely cause is that it fell off "
                        "the bus, for want of power, from heat or through a bad contact.",
                        "Look in dmesg for Xid 79, and power-cycle the host."});
  } else if (seen.reset_required.value_or(false)) {
    findings.push_back(
        {"reset-required", Severity::fault,
         "The driver says that it needs a reset before it is used again. The likely "
         "cause is an earlier error of its memory or its firmware.",
         "Look in dmesg for Xid errors. End its jobs, then reset the GPU or reboot."});
  }
}

void judge_slowdowns(const Evidence& gpu, Findings& findings) {
  const Sensors& seen = gpu.sensors;
  const auto span = [&](const char* reason) {
    return formatted("for {} of {} under load", format_seconds(gpu.slowed_seconds(reason)),
                     format_seconds(seen.load_seconds));
  };
  const std::string heat =
      seen.highest_celsius ? formatted(", and it reached {:.0f} °C", *seen.highest_celsius) : "";
  const bool overheated = gpu.slowed_seconds(slowdown::hardware_thermal) > 0;
  const bool braked = gpu.slowed_seconds(slowdown::power_brake) > 0;
  if (overheated) {
    findings.push_back({"overheating", Severity::fault,
                        formatted("The hardware's heat protection cut its clock {}{}. The likely "
                                  "cause is a failed fan or pump, or a loose heat sink.",
                                  span(slowdown::hardware_thermal), heat),
                        "Keep load off the GPU until its cooling is repaired."});
  } else if (gpu.was_slowed_by(slowdown::thermal) &&
             std::ranges::count(findings, "thermal-slowdown", &Finding::code) == 0) {
    findings.push_back({"thermal-slowdown", gpu.unless_laptop(Severity::warning),
                        formatted("The driver lowered its clock for heat {}{}. The likely cause is "
                                  "dust, weak airflow or a warm room.",
                                  span(slowdown::thermal), heat),
                        "Check the fans and the air's path, then watch 'gpudyno burn'."});
  }
  if (braked) {
    findings.push_back({"power-brake", Severity::fault,
                        formatted("The system pulled the power brake {}. The likely cause is a "
                                  "power supply that is overloaded or has failed.",
                                  span(slowdown::power_brake)),
                        "Check the supplies, their cables and the BMC's event log."});
  }
  // The general flag is raised with either of those.
  if (!overheated && !braked && gpu.was_slowed_by(slowdown::hardware)) {
    findings.push_back({"hardware-slowdown", Severity::fault,
                        formatted("The hardware cut its clock by half or more {}{}. The likely "
                                  "cause is too weak a power supply, or heat.",
                                  span(slowdown::hardware), heat),
                        "Check its power cables and cooling; see 'nvidia-smi -q -d PERFORMANCE'."});
  }
}

void judge_settings(const Evidence& gpu, Findings& findings) {
  const Sensors& seen = gpu.sensors;
  if (gpu.power_limit_is_lowered()) {
    findings.push_back(
        {"low-power-limit", gpu.unless_laptop(Severity::warning),
         formatted("Its power limit is {:.0f} W, and the default is {:.0f} W. The likely cause is "
                   "a setting by an administrator or the BMC, or a cable rated for less.",
                   *seen.power_limit_watts, *seen.default_power_limit_watts),
         formatted("As root, 'nvidia-smi -pl {:.0f}' restores it. If it is meant, pass --accept "
                   "low-power-limit.",
                   *seen.default_power_limit_watts)});
  }
  std::vector<std::string> clocks;
  const auto add = [&](const char* name, double highest, double rated) {
    clocks.push_back(formatted("its {} never passed {} of a rated {}", name,
                               format_si(highest, "Hz"), format_si(rated, "Hz")));
  };
  if (gpu.clock_is_lowered()) add("clock", *seen.highest_clock_hz, *gpu.spec().clock_hz);
  if (gpu.memory_clock_is_lowered()) {
    add("memory clock", *seen.highest_memory_clock_hz, *gpu.spec().memory_clock_hz);
  }
  if (!clocks.empty()) {
    findings.push_back(
        {"low-clock", gpu.unless_laptop(Severity::warning),
         formatted("Under load {}. The likely cause is a locked clock or an application clock.",
                   joined(clocks, ", and ")),
         "As root, 'nvidia-smi -rgc', '-rmc' and '-rac' reset them. If it is meant, pass --accept "
         "low-clock."});
  }
}

void judge_memory_errors(const Sensors& seen, Findings& findings) {
  const std::uint64_t corrected = seen.new_corrected_errors.value_or(0);
  const std::uint64_t uncorrected = seen.new_uncorrected_errors.value_or(0);
  const std::uint64_t earlier = seen.earlier_uncorrected_errors.value_or(0);
  if (uncorrected > 0 || earlier > 0) {
    findings.push_back(
        {"ecc-uncorrected", Severity::fault,
         formatted(
             "ECC met {} that it could not correct{}. The likely cause is failing memory.",
             uncorrected > 0 ? count_of(uncorrected, "new error") : count_of(earlier, "error"),
             uncorrected > 0 ? "" : ", before this command and since the last reset"),
         "Take the GPU out of service and reset it. If errors return, replace it."});
  }
  if (corrected > 0) {
    findings.push_back({"ecc-corrected", Severity::warning,
                        formatted("ECC corrected {}. No data was lost, but the likely cause is a "
                                  "weak memory cell.",
                                  count_of(corrected, "new error")),
                        "Run 'gpudyno burn', and watch whether the count keeps growing."});
  }
  if (seen.remap_failed.value_or(false)) {
    findings.push_back({"remap-failed", Severity::fault,
                        "It could not replace a bad row of memory. The likely cause is that the "
                        "bank's spare rows are used up.",
                        "Have the GPU replaced; 'nvidia-smi -q -d ROW_REMAPPER' is the evidence."});
  }
  if (seen.remap_pending.value_or(false)) {
    findings.push_back({"remap-pending", Severity::fault,
                        "A bad row or page of its memory waits to be replaced. The likely cause is "
                        "an ECC error since the last reset.",
                        "End its jobs, then reset the GPU or reboot."});
  }
}

void judge_sharing(const Evidence& gpu, Findings& findings) {
  const Sensors& seen = gpu.sensors;
  if (gpu.has_other_users()) {
    std::vector<std::string> signs;
    if (const int others = seen.other_processes.value_or(0); others > 0) {
      signs.push_back(count_of(others, "other process") + " had it open");
    }
    if (seen.busy_before.value_or(0) >= 0.1) {
      signs.push_back(formatted("it was {:.0f}% busy beforehand", 100 * *seen.busy_before));
    }
    findings.push_back(
        {"other-process", Severity::warning,
         formatted("The GPU was shared: {}. Its figures may be too low.", joined(signs, ", and ")),
         "nvidia-smi lists the processes. Measure again when they have ended."});
  }
  if (seen.mig.value_or(false)) {
    findings.push_back({"mig", Severity::info,
                        "MIG is on, so the figures are those of one slice of the GPU.",
                        "To judge the whole GPU, measure it with MIG off."});
  }
  if (seen.mps.value_or(false)) {
    findings.push_back({"mps", Severity::info,
                        "Work reaches the GPU through MPS, which may grant only a part of it.",
                        "To judge the whole GPU, measure it with the MPS daemon stopped."});
  }
  if (gpu.spec().watchdog.value_or(false)) {
    findings.push_back({"display-watchdog", Severity::info,
                        "The GPU drives a display, whose driver ends a kernel after a few seconds.",
                        "gpudyno's launches are short. Split long kernels of your own."});
  }
}

std::vector<std::string> unread_under_load(const Evidence& gpu) {
  const Sensors& seen = gpu.sensors;
  const Spec& spec = gpu.spec();
  const bool traffic = std::ranges::any_of(
      gpu.timed, [](const Measurement* one) { return traits_of(*one).crosses_link; });
  const auto unlimited = [&](Bound bound) {
    return std::ranges::any_of(gpu.timed, [&](const Measurement* one) {
      return traits_of(*one).bound == bound && !one->limit;
    });
  };
  std::vector<std::string> missing;
  const auto need = [&](bool known, const char* what) {
    if (!known) missing.emplace_back(what);
  };
  need(!unlimited(Bound::memory), "memory against a rated limit");
  need(!unlimited(Bound::arithmetic), "arithmetic against a rated limit");
  need(!traffic || spec.integrated || (spec.link && seen.link), "the link");
  need(seen.highest_clock_hz.has_value(), "the clock");
  need(!seen.slowed_seconds.empty(), "slowdowns");
  need(seen.power_limit_watts && seen.default_power_limit_watts, "the power limit");
  need(!spec.ecc.value_or(false) || seen.new_uncorrected_errors, "ECC errors");
  need(!spec.ecc.value_or(false) || seen.remap_pending, "row remaps");
  need(!spec.link || seen.new_replays, "PCIe replays");
  need(seen.other_processes || seen.busy_before, "other processes");
  return missing;
}

void name_what_is_unchecked(const Evidence& gpu, Findings& findings) {
  std::vector<std::string> missing;
  if (!gpu.timed.empty()) missing = unread_under_load(gpu);
  std::ranges::copy(unread_records(gpu), std::back_inserter(missing));
  if (missing.empty()) return;
  findings.push_back({"not-checked", Severity::info,
                      formatted("Not checked, for want of a reading: {}.", joined(missing, ", ")),
                      "Readings come from NVIDIA's NVML. WSL2, MIG and some GPUs withhold a few."});
}

}  // namespace

void judge_sensors(const Evidence& gpu, Findings& findings) {
  judge_alarms(gpu.sensors, findings);
  judge_slowdowns(gpu, findings);
  judge_settings(gpu, findings);
  judge_memory_errors(gpu.sensors, findings);
  judge_sharing(gpu, findings);
  judge_records(gpu, findings);
  const bool read = gpu.device->passive && gpu.device->sensors && !gpu.sensors.lost;
  if (!gpu.timed.empty() || read) name_what_is_unchecked(gpu, findings);
}

}  // namespace gpudyno
