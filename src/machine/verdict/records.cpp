// What the driver keeps on a GPU. A false fault drains a sound host, so history is no fault.
#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "machine/verdict/rules.hpp"
#include "result/names.hpp"

namespace gpudyno {
namespace {

struct XidKind {
  std::vector<int> codes;
  const char* meaning;
  Action action;  ///< None for a warning.
};

/// Null for those that an application causes as a rule, and for the notice of a recovery action.
const XidKind* kind_of_xid(int code) {
  static const std::array<XidKind, 9> kinds{{
      {{63}, "a row of memory was remapped", Action::none},
      {{92}, "many errors were corrected", Action::none},
      {{94}, "a memory error was contained in one application", Action::none},
      {{48, 95, 140}, "a memory error could not be corrected", Action::reset},
      {{64}, "a row of memory could not be remapped", Action::replace},
      {{46, 62, 110, 119, 120, 136, 143},
       "its firmware or a link stopped answering",
       Action::reset},
      {{74}, "an NVLink failed", Action::reset},
      {{144, 145, 146, 147, 148, 149, 150}, "an NVLink had an error, fatal or not", Action::none},
      {{79}, "it fell off the bus", Action::reboot},
  }};
  static const XidKind other{{}, "see NVIDIA's catalogue of Xids", Action::none};
  if (std::ranges::count(std::array{13, 31, 43, 45, 68, 154}, code) > 0) return nullptr;
  for (const XidKind& kind : kinds) {
    if (std::ranges::count(kind.codes, code) > 0) return &kind;
  }
  return &other;
}

/// The log does not show a reset, but the GPU's present state may.
bool has_recovered_from(const Sensors& seen, int code) {
  if (seen.lost || seen.reset_required) return false;
  if (code == 64) return seen.remap_failed == false;
  const bool of_memory = code == 48 || code == 95 || code == 140;
  return code == 79 || seen.records.recovery_action == 0 ||
         (of_memory && seen.earlier_uncorrected_errors == 0U);
}

void judge_xids(const Sensors& seen, Findings& findings) {
  // Longer than the usual time between two health checks.
  constexpr double recent_seconds = 900;
  for (const auto& [code, before] : seen.records.xids) {
    const XidKind* kind = kind_of_xid(code);
    if (kind == nullptr) continue;
    const bool grave = kind->action != Action::none;
    const bool recent = before.value_or(0) < recent_seconds;
    const bool history = before && (grave ? has_recovered_from(seen, code) : !recent);
    Finding finding{
        "xid", history ? Severity::info : Severity::warning,
        formatted("The driver reported Xid {} {}: {}.{}", code,
                  before ? formatted("{:.0f} min before this command", *before / 60)
                         : "while this command ran",
                  kind->meaning, history && grave ? " The GPU has recovered since." : ""),
        "'dmesg | grep Xid' has the whole report."};
    if (grave && recent && !history) {
      finding.severity = Severity::fault;
      finding.action = kind->action;
    }
    findings.push_back(finding);
  }
}

void judge_recovery_action(const Sensors& seen, Findings& findings) {
  const int asked = seen.records.recovery_action.value_or(0);
  if (asked == 0 || seen.lost) return;
  if (asked == 5) {
    findings.push_back(
        {"fabric-degraded", Severity::warning,
         "The driver asks for its IMEX domain, which shares memory between hosts, to "
         "be recovered.",
         "Look at 'systemctl status nvidia-imex'."});
    return;
  }
  Action action = Action::drain;
  if (asked == 1 || asked == 6) action = Action::reset;
  if (asked == 2 || asked == 7) action = Action::reboot;
  // It says the same, and more exactly.
  std::erase_if(findings, [](const Finding& one) { return one.code == "reset-required"; });
  findings.push_back(
      {.code = "reset-required",
       .severity = Severity::fault,
       .message = formatted("The driver asks for a {}. The likely cause is an earlier error of the "
                            "GPU's memory, its links or its firmware.",
                            action == Action::drain ? "drain of its work" : name_of(action)),
       .advice = "'nvidia-smi -q' names the recovery action. Look in dmesg for Xid errors.",
       .action = action});
}

void judge_memory_records(const Evidence& gpu, Findings& findings) {
  const GpuRecords& kept = gpu.sensors.records;
  if (kept.sram_threshold_exceeded.value_or(false)) {
    findings.push_back({"sram-errors", Severity::fault,
                        "Its SRAM has had more uncorrectable errors than NVIDIA allows.",
                        "Have the GPU replaced; 'nvidia-smi -q -d ECC' is the evidence."});
  }
  if (kept.repair_pending.value_or(false)) {
    findings.push_back({"repair-pending", Severity::fault,
                        "A bad memory channel or group of SMs waits to be replaced by a spare.",
                        "End its jobs, then reset the GPU or reboot."});
  }
  if (kept.banks_without_spare > 0 && !gpu.sensors.remap_failed.value_or(false)) {
    findings.push_back({"no-spare-rows", Severity::warning,
                        formatted("Its memory has {} with no spare row left, so the next error "
                                  "there cannot be repaired.",
                                  count_of(kept.banks_without_spare.value(), "bank")),
                        "Plan to have the GPU replaced."});
  }
  // Other GPUs are sold with it off.
  if (kept.ecc_off.value_or(false) && gpu.has_hbm()) {
    findings.push_back({"ecc-off", Severity::warning,
                        "ECC is switched off, so errors of its memory go unnoticed.",
                        "As root, 'nvidia-smi -e 1' and a reset switch it on. If it is meant, pass "
                        "--accept ecc-off."});
  }
}

void judge_fabric_records(const Evidence& gpu, Findings& findings) {
  const Sensors& seen = gpu.sensors;
  const GpuRecords& kept = seen.records;
  // A GPU that is passed to a virtual machine alone, or split by MIG, works with no fabric.
  if (kept.fabric_ready == false && seen.nvlinks_up > 0 && !seen.mig.value_or(false)) {
    findings.push_back(
        {"fabric-down", gpu.timed.empty() ? Severity::fault : Severity::warning,
         "It has not joined its NVLink fabric, without which CUDA fails with error 802. The likely "
         "cause is that the fabric manager is not running, or has failed.",
         "Look at 'systemctl status nvidia-fabricmanager' and /var/log/fabricmanager.log."});
  }
  if (kept.fabric_degraded.value_or(false)) {
    findings.push_back(
        {"fabric-degraded", Severity::warning,
         "The fabric manager reports an error, less bandwidth or an unhealthy route for it.",
         "Look at the section Fabric of 'nvidia-smi -q'."});
  }
  // Sound links replay packets and count CRC errors. They do not go down.
  if (kept.nvlink_recoveries > 0U) {
    findings.push_back(
        {"nvlink-errors", Severity::warning,
         formatted("Its NVLinks have had to recover {} since the driver loaded. The likely cause "
                   "is a poor signal, or a reset of a GPU at their other end.",
                   count_of(kept.nvlink_recoveries.value(), "time")),
         "Watch 'nvidia-smi nvlink -e', and look in dmesg for Xid 74."});
  }
}

/// What the rules for a GPU under load have found already is not said again.
void judge_heat_records(const Evidence& gpu, Findings& findings) {
  const GpuRecords& kept = gpu.sensors.records;
  const auto add = [&](const char* code, const char* reason, const char* what, const char* advice,
                       double least_seconds, Severity now) {
    if (std::ranges::count(findings, code, &Finding::code) > 0) return;
    const auto past = kept.slowed_seconds.find(reason);
    if (std::ranges::count(kept.slowed_by, reason) > 0) {
      findings.push_back({code, now, formatted("{} holds its clock down.", what), advice});
    } else if (past != kept.slowed_seconds.end() && past->second >= least_seconds) {
      findings.push_back({code, gpu.unless_laptop(Severity::warning),
                          formatted("{} has held its clock down for {} since the driver loaded.",
                                    what, format_seconds(past->second)),
                          advice});
    }
  };
  const char* const cooling = "Check the fans and the air's path, then watch 'gpudyno burn'.";
  add("overheating", slowdown::hardware_thermal, "The hardware's heat protection", cooling, 1,
      Severity::fault);
  add("power-brake", slowdown::power_brake, "The system's power brake",
      "Check the supplies, their cables and the BMC's event log.", 1, Severity::fault);
  // The general flag is raised with either of those, and for a moment when the clock changes.
  if (std::ranges::count(kept.slowed_by, slowdown::hardware_thermal) +
              std::ranges::count(kept.slowed_by, slowdown::power_brake) ==
          0 &&
      gpu.timed.empty()) {
    add("hardware-slowdown", slowdown::hardware, "The hardware's slowdown",
        "Check its power cables and cooling, and run 'gpudyno burn'.", 1, Severity::warning);
  }
  // A desktop GPU boosts until it is warm, and a laptop's lives there.
  if (gpu.has_hbm() && gpu.timed.empty()) {
    add("thermal-slowdown", slowdown::thermal, "Heat", cooling, 60, Severity::warning);
  }
  if (kept.memory_limit_celsius && kept.memory_celsius >= kept.memory_limit_celsius) {
    findings.push_back({"hot-memory", gpu.unless_laptop(Severity::warning),
                        formatted("Its memory is at {:.0f} °C, and is made for {:.0f} °C at most.",
                                  kept.memory_celsius.value(), *kept.memory_limit_celsius),
                        cooling});
  }
}

/// An idle link drops its speed, and on desktop GPUs its lanes too.
void judge_idle_link(const Evidence& gpu, Findings& findings) {
  const std::optional<int> width = gpu.sensors.records.idle_link_width;
  if (gpu.sensors.link || !width || !gpu.spec().link || !gpu.has_hbm()) return;
  const int most = gpu.spec().link->width;
  if (*width >= most) return;
  const bool proven = gpu.usual_link_width > *width || 4 * *width <= most;
  findings.push_back(
      {"degraded-link", proven ? Severity::fault : Severity::warning,
       formatted("Its link has {} of its {} lanes. The likely cause is {}.", *width, most,
                 proven ? "a badly seated GPU or riser" : "a slot that was built with fewer"),
       "Compare LnkSta with LnkCap in 'lspci -vv'. If it is so by design, pass --accept "
       "degraded-link."});
}

}  // namespace

void judge_records(const Evidence& gpu, Findings& findings) {
  judge_xids(gpu.sensors, findings);
  judge_recovery_action(gpu.sensors, findings);
  judge_memory_records(gpu, findings);
  judge_fabric_records(gpu, findings);
  judge_heat_records(gpu, findings);
  judge_idle_link(gpu, findings);
}

std::vector<std::string> unread_records(const Evidence& gpu) {
  const Sensors& seen = gpu.sensors;
  const GpuRecords& kept = seen.records;
  std::vector<std::string> missing;
  // A result from before these were read does not lack them.
  if (!kept.kernel_log_read && !gpu.device->passive) return missing;
  const auto need = [&](bool known, const char* what) {
    if (!known) missing.emplace_back(what);
  };
  const bool no_ecc = !gpu.spec().ecc.value_or(false);
  need(kept.kernel_log_read.value_or(false), "earlier Xids (the kernel's log)");
  need(kept.recovery_action.has_value(), "the recovery action");
  need(no_ecc || kept.sram_threshold_exceeded, "SRAM errors");
  need(no_ecc || kept.banks_without_spare, "spare rows");
  need(no_ecc || kept.repair_pending, "pending repairs");
  need(!gpu.has_hbm() || seen.nvlinks_up, "NVLink");
  need(seen.nvlinks_up.value_or(0) == 0 || kept.nvlink_recoveries, "NVLink errors");
  need(seen.nvlinks_up.value_or(0) == 0 || kept.fabric_ready, "the fabric manager, if it has one");
  need(!gpu.has_hbm() || kept.memory_celsius, "the memory's temperature");
  need(!kept.slowed_seconds.empty(), "earlier slowdowns");
  if (!gpu.device->passive) return missing;
  need(gpu.spec().ecc && (no_ecc || seen.earlier_uncorrected_errors), "ECC errors");
  need(no_ecc || seen.remap_pending, "row remaps");
  need(kept.idle_link_width.has_value(), "the link");
  need(seen.power_limit_watts && seen.default_power_limit_watts, "the power limit");
  return missing;
}

}  // namespace gpudyno
