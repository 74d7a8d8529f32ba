// The rules, a file for each kind of evidence. docs/findings.md gives their thresholds.
#pragma once

#include "machine/verdict/evidence.hpp"

namespace gpudyno {

/// What a GPU's sensors and settings show, and what could not be checked for want of them.
void judge_sensors(const Evidence& gpu, Findings& findings);

/// Its PCIe link, and those above it.
void judge_link(const Evidence& gpu, Findings& findings);

/// A GPU's rates against what its rated limits promise.
void judge_speed(const Evidence& gpu, Findings& findings);

/// Each device against the others of its specification, on any host. `findings` has an entry for
/// each.
void judge_siblings(const std::vector<Evidence>& devices, std::vector<Findings>& findings);

/// The NVLinks of each host's GPUs, and the copies between them.
void judge_pairs(const std::vector<Evidence>& devices, std::vector<Findings>& findings);

/// Raises each rated limit to the highest clock that its GPU was seen at.
void allow_for_boost(Result& result);

}  // namespace gpudyno
