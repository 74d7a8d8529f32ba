// The way from a GPU to its host. A narrow link is no fault by itself: boards, slots and clouds
// leave lanes out on purpose, and NVML counts those of the chip.
#include <algorithm>

#include "core/format.hpp"
#include "core/rated.hpp"
#include "core/text.hpp"
#include "machine/verdict/rules.hpp"

namespace gpudyno {
namespace {

std::string link_words(Link link) {
  return formatted("PCIe {}.0 x{}", link.generation, link.width);
}

Link lesser_of(Link a, Link b) {
  return {std::min(a.generation, b.generation), std::min(a.width, b.width)};
}

bool falls_short(Link seen, Link possible) { return lesser_of(seen, possible) != possible; }

/// Desktops put GPUs into slots and docks of four lanes. No machine for an HBM GPU does.
bool is_grossly_narrow(const Evidence& gpu, int width, int own_width) {
  return width * (gpu.has_hbm() ? 4 : 8) <= own_width;
}

/// Small boards wire up half of their chip's lanes, and both ends still claim all sixteen.
bool may_have_half_its_lanes(const Evidence& gpu, Link seen) {
  return seen.width == 8 && gpu.spec().memory_bus_bits.value_or(1024) <= 128;
}

/// What shows that the link could do better, or nothing.
std::string proof_of_better(const Evidence& gpu, Link seen, Link possible) {
  // The generation that NVML calls the most is already that of GPU and slot together.
  if (seen.generation < possible.generation) return "GPU and slot can both do";
  if (gpu.usual_link_width > seen.width) return "others of its kind run at";
  if (!gpu.sensors.hops.empty() && !may_have_half_its_lanes(gpu, seen)) return "both ends can do";
  return is_grossly_narrow(gpu, seen.width, possible.width) ? "the GPU can do" : "";
}

void judge_own_link(const Evidence& gpu, Link best, Findings& findings) {
  const Sensors& sensors = gpu.sensors;
  const Link possible =
      sensors.hops.empty() ? best : lesser_of(best, sensors.hops.front().port_best);
  if (!sensors.link || !falls_short(*sensors.link, possible)) return;
  const std::string ran = "Under traffic its link ran at " + link_words(*sensors.link);
  const std::string proof = proof_of_better(gpu, *sensors.link, possible);
  const std::string advice =
      "compare LnkSta with LnkCap in 'lspci -vv'. If it is so by design, pass --accept "
      "degraded-link.";
  if (proof.empty()) {
    findings.push_back(
        {"degraded-link", gpu.unless_laptop(Severity::warning),
         formatted(
             "{}, and its chip has {} lanes. The likely cause is a board, a slot or a virtual "
             "machine that was built with fewer.",
             ran, possible.width),
         "Look up the GPU's and the slot's lanes, and " + advice});
    return;
  }
  findings.push_back(
      {"degraded-link", gpu.unless_laptop(Severity::fault),
       formatted("{}, though {} {}. The likely cause is a badly seated GPU or riser.", ran, proof,
                 link_words(possible)),
       "Reseat the GPU and " + advice});
}

/// Only those count that leave the GPU less than its own link would.
std::vector<Hop> narrower_uplinks(const Evidence& gpu) {
  const std::vector<Hop>& hops = gpu.sensors.hops;
  std::vector<Hop> narrower;
  std::ranges::copy_if(hops, std::back_inserter(narrower), [&](const Hop& hop) {
    return link_bandwidth(hop.link).value_or(0) <
           0.95 * link_bandwidth(hops.front().link).value_or(0);
  });
  return narrower;
}

bool is_degraded(const Hop& hop) {
  return falls_short(hop.link, lesser_of(hop.device_best, hop.port_best));
}

void judge_uplinks(const Evidence& gpu, Findings& findings) {
  for (const Hop& hop : narrower_uplinks(gpu)) {
    if (!is_degraded(hop)) continue;
    findings.push_back(
        {"degraded-link", gpu.unless_laptop(Severity::fault),
         formatted(
             "Under traffic the link from its switch {} to the port {} ran at {}, though both "
             "ends can do {}. The likely cause is that link's cable or riser, not the GPU.",
             hop.device, hop.port, link_words(hop.link),
             link_words(lesser_of(hop.device_best, hop.port_best))),
         "Reseat the switch's board and cables. If it is so by design, pass --accept "
         "degraded-link."});
  }
}

/// What the machine was built to give, where that is less than the GPU could take.
void judge_slot(const Evidence& gpu, Link best, Findings& findings) {
  const Sensors& seen = gpu.sensors;
  std::vector<std::string> limits;
  bool gross = false;
  const int offered = seen.hops.empty()
                          ? best.generation
                          : std::min(best.generation, seen.hops.front().port_best.generation);
  if (const int own = seen.gpu_generation.value_or(0); own > offered) {
    limits.push_back(
        formatted("The GPU can do PCIe {}.0, but its slot offers only {}.0.", own, offered));
    // No board that starts so new a GPU is that old.
    gross = offered == 1 && own >= 4;
  }
  if (!seen.hops.empty() && seen.hops[0].port_best.width < seen.hops[0].device_best.width) {
    const Hop& own = seen.hops.front();
    limits.push_back(formatted("The GPU has {} lanes, but its slot only {}.", own.device_best.width,
                               own.port_best.width));
    gross = gross || is_grossly_narrow(gpu, own.port_best.width, own.device_best.width);
  }
  for (const Hop& hop : narrower_uplinks(gpu)) {
    if (is_degraded(hop)) continue;
    limits.push_back(
        formatted("Its switch {} has an uplink of only {}.", hop.device, link_words(hop.link)));
  }
  if (limits.empty()) return;
  findings.push_back(
      {"slow-slot", gpu.unless_laptop(gross ? Severity::fault : Severity::warning),
       joined(limits, " ") + " The likely cause is the board or a riser, or a firmware setting.",
       "Look at the slot in the firmware's setup. If the board has no more, pass --accept "
       "slow-slot."});
}

}  // namespace

void judge_link(const Evidence& gpu, Findings& findings) {
  const std::optional<Link>& best = gpu.spec().link;
  if (!best) return;
  judge_own_link(gpu, *best, findings);
  judge_uplinks(gpu, findings);
  judge_slot(gpu, *best, findings);
  if (const std::uint64_t replays = gpu.sensors.new_replays.value_or(0); replays > 0) {
    findings.push_back(
        {"pcie-replays", gpu.unless_laptop(replays >= 100 ? Severity::fault : Severity::warning),
         formatted("Its link had to send {} again. The likely cause is a poor signal in the slot, "
                   "a riser or a cable.",
                   count_of(replays, "packet")),
         "Reseat the GPU, and look in dmesg for AER errors."});
  }
}

}  // namespace gpudyno
