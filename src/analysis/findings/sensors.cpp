#include "analysis/findings/rules.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpudyno {
namespace {

std::string link_words(Link link) {
  return formatted("PCIe {}.0 x{}", link.generation, link.width);
}

void judge_link(const Evidence& card, Remarks& remarks) {
  const Sensors& seen = card.sensors;
  const std::optional<Link>& best = card.spec().link;
  if (!best) return;
  if (card.link_is_degraded()) {
    remarks.push_back(
        {"degraded-link", card.unless_laptop(Weight::fault),
         formatted("Under traffic its link ran at {}, and could run at {}. The likely cause is a "
                   "badly seated card or riser, or a slot with fewer lanes.",
                   link_words(*seen.link), link_words(*best)),
         "Reseat the card and compare LnkSta with LnkCap in 'lspci -vv'. If it is so by design, "
         "pass --accept degraded-link."});
  }
  if (const int behind = seen.card_generation.value_or(0) - best->generation; behind > 0) {
    remarks.push_back(
        {"slow-slot", card.unless_laptop(behind > 1 ? Weight::fault : Weight::warning),
         formatted("The card can do PCIe {}.0, but its slot offers only {}.0. The likely cause is "
                   "an older board or riser, or a firmware setting.",
                   *seen.card_generation, best->generation),
         "Look at the slot's generation in the firmware's setup. If the board has no more, pass "
         "--accept slow-slot."});
  }
  if (const std::uint64_t replays = seen.new_replays.value_or(0); replays > 0) {
    remarks.push_back(
        {"pcie-replays", card.unless_laptop(replays >= 100 ? Weight::fault : Weight::warning),
         formatted("Its link had to send {} again. The likely cause is a poor signal in the slot, "
                   "a riser or a cable.",
                   count_of(replays, "packet")),
         "Reseat the card, and look in dmesg for AER errors."});
  }
}

void judge_slowdowns(const Evidence& card, Remarks& remarks) {
  const Sensors& seen = card.sensors;
  const auto span = [&](const char* reason) {
    return formatted("for {} of {} under load", format_seconds(card.slowed_seconds(reason)),
                     format_seconds(seen.load_seconds));
  };
  const std::string heat =
      seen.highest_celsius ? formatted(", and it reached {:.0f} °C", *seen.highest_celsius) : "";
  const bool overheated = card.slowed_seconds(slowdown::hardware_thermal) > 0;
  const bool braked = card.slowed_seconds(slowdown::power_brake) > 0;
  if (overheated) {
    remarks.push_back({"overheating", Weight::fault,
                       formatted("The hardware's heat protection cut its clock {}{}. The likely "
                                 "cause is a failed fan or pump, or a loose heat sink.",
                                 span(slowdown::hardware_thermal), heat),
                       "Keep load off the card until its cooling is repaired."});
  } else if (card.was_slowed_by(slowdown::thermal)) {
    remarks.push_back({"thermal-slowdown", card.unless_laptop(Weight::warning),
                       formatted("The driver lowered its clock for heat {}{}. The likely cause is "
                                 "dust, weak airflow or a warm room.",
                                 span(slowdown::thermal), heat),
                       "Check the fans and the air's path, then watch 'gpudyno burn'."});
  }
  if (braked) {
    remarks.push_back({"power-brake", Weight::fault,
                       formatted("The system pulled the power brake {}. The likely cause is a "
                                 "power supply that is overloaded or has failed.",
                                 span(slowdown::power_brake)),
                       "Check the supplies, their cables and the BMC's event log."});
  }
  // The general flag is raised with either of those.
  if (!overheated && !braked && card.was_slowed_by(slowdown::hardware)) {
    remarks.push_back({"hardware-slowdown", Weight::fault,
                       formatted("The hardware cut its clock by half or more {}{}. The likely "
                                 "cause is too weak a power supply, or heat.",
                                 span(slowdown::hardware), heat),
                       "Check its power cables and cooling; see 'nvidia-smi -q -d PERFORMANCE'."});
  }
}

void judge_settings(const Evidence& card, Remarks& remarks) {
  const Sensors& seen = card.sensors;
  if (card.power_limit_is_lowered()) {
    remarks.push_back(
        {"low-power-limit", card.unless_laptop(Weight::warning),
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
  if (card.clock_is_lowered()) add("clock", *seen.highest_clock_hz, *card.spec().clock_hz);
  if (card.memory_clock_is_lowered()) {
    add("memory clock", *seen.highest_memory_clock_hz, *card.spec().memory_clock_hz);
  }
  if (!clocks.empty()) {
    remarks.push_back(
        {"low-clock", card.unless_laptop(Weight::warning),
         formatted("Under load {}. The likely cause is a locked clock or an application clock.",
                   joined(clocks, ", and ")),
         "As root, 'nvidia-smi -rgc', '-rmc' and '-rac' reset them. If it is meant, pass --accept "
         "low-clock."});
  }
}

void judge_memory_errors(const Sensors& seen, Remarks& remarks) {
  const std::uint64_t corrected = seen.new_corrected_errors.value_or(0);
  const std::uint64_t uncorrected = seen.new_uncorrected_errors.value_or(0);
  if (uncorrected > 0) {
    remarks.push_back({"ecc-uncorrected", Weight::fault,
                       formatted("ECC met {} that it could not correct. The likely cause is "
                                 "failing memory.",
                                 count_of(uncorrected, "new error")),
                       "Take the card out of service and reset it. If errors return, replace it."});
  }
  if (corrected > 0) {
    remarks.push_back({"ecc-corrected", Weight::warning,
                       formatted("ECC corrected {}. No data was lost, but the likely cause is a "
                                 "weak memory cell.",
                                 count_of(corrected, "new error")),
                       "Run 'gpudyno burn', and watch whether the count keeps growing."});
  }
  if (seen.remap_failed.value_or(false)) {
    remarks.push_back({"remap-failed", Weight::fault,
                       "It could not replace a bad row of memory. The likely cause is that the "
                       "bank's spare rows are used up.",
                       "Have the card replaced; 'nvidia-smi -q -d ROW_REMAPPER' is the evidence."});
  }
  if (seen.remap_pending.value_or(false)) {
    remarks.push_back({"remap-pending", Weight::fault,
                       "A bad row or page of its memory waits to be replaced. The likely cause is "
                       "an ECC error since the last reset.",
                       "End its jobs, then reset the card or reboot."});
  }
}

void judge_sharing(const Evidence& card, Remarks& remarks) {
  const Sensors& seen = card.sensors;
  if (card.has_other_users()) {
    std::vector<std::string> signs;
    if (const int others = seen.other_processes.value_or(0); others > 0) {
      signs.push_back(count_of(others, "other process") + " had it open");
    }
    if (seen.busy_before.value_or(0) >= 0.1) {
      signs.push_back(formatted("it was {:.0f}% busy beforehand", 100 * *seen.busy_before));
    }
    remarks.push_back(
        {"other-process", Weight::warning,
         formatted("The card was shared: {}. Its figures may be too low.", joined(signs, ", and ")),
         "nvidia-smi lists the processes. Measure again when they have ended."});
  }
  if (seen.mig.value_or(false)) {
    remarks.push_back({"mig", Weight::info,
                       "MIG is on, so the figures are those of one slice of the card.",
                       "To judge the whole card, measure it with MIG off."});
  }
  if (seen.mps.value_or(false)) {
    remarks.push_back({"mps", Weight::info,
                       "Work reaches the card through MPS, which may grant only a part of it.",
                       "To judge the whole card, measure it with the MPS daemon stopped."});
  }
  if (card.spec().watchdog.value_or(false)) {
    remarks.push_back({"display-watchdog", Weight::info,
                       "The card drives a display, whose driver ends a kernel after a few seconds.",
                       "gpudyno's launches are short. Split long kernels of your own."});
  }
}

void name_what_is_unchecked(const Evidence& card, Remarks& remarks) {
  const Sensors& seen = card.sensors;
  const Spec& spec = card.spec();
  const bool traffic = std::ranges::any_of(
      card.timed, [](const Measurement* one) { return one->subject.group() == "transfer"; });
  const auto unlimited = [&](const char* benchmark) {
    return std::ranges::any_of(card.timed, [&](const Measurement* one) {
      return one->subject.benchmark == benchmark && !one->limit;
    });
  };
  std::vector<std::string> missing;
  const auto need = [&](bool known, const char* what) {
    if (!known) missing.emplace_back(what);
  };
  need(!unlimited("memory.read") && !unlimited("memory.copy"), "memory against a rated limit");
  need(!unlimited("arithmetic.fma"), "arithmetic against a rated limit");
  need(!traffic || spec.integrated || (spec.link && seen.link), "the link");
  need(seen.highest_clock_hz.has_value(), "the clock");
  need(!seen.slowed_seconds.empty(), "slowdowns");
  need(seen.power_limit_watts && seen.default_power_limit_watts, "the power limit");
  need(!spec.ecc.value_or(false) || seen.new_uncorrected_errors, "ECC errors");
  need(!spec.ecc.value_or(false) || seen.remap_pending, "row remaps");
  need(!spec.link || seen.new_replays, "PCIe replays");
  need(seen.other_processes || seen.busy_before, "other processes");
  if (missing.empty()) return;
  remarks.push_back({"not-checked", Weight::info,
                     formatted("Not checked, for want of a reading: {}.", joined(missing, ", ")),
                     "Readings come from NVIDIA's NVML. WSL2, MIG and some cards withhold a few."});
}

}  // namespace

void judge_sensors(const Evidence& card, Remarks& remarks) {
  judge_link(card, remarks);
  judge_slowdowns(card, remarks);
  judge_settings(card, remarks);
  judge_memory_errors(card.sensors, remarks);
  judge_sharing(card, remarks);
  if (!card.timed.empty()) name_what_is_unchecked(card, remarks);
}

}  // namespace gpudyno
