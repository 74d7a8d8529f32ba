// The rules, a file for each kind of evidence. docs/reference/findings.md gives their thresholds.
#pragma once

#include <set>

#include "machine/verdict/evidence.hpp"

namespace gpudyno {

/// What a GPU's sensors and settings show, and what could not be checked for want of them.
void judge_sensors(const Evidence& gpu, Findings& findings);

/// What the driver keeps on it: Xids, repairs, the fabric, past slowdowns. After judge_sensors.
void judge_records(const Evidence& gpu, Findings& findings);
/// Those of them that could not be read, in words.
std::vector<std::string> unread_records(const Evidence& gpu);

/// Its PCIe link, and those above it.
void judge_link(const Evidence& gpu, Findings& findings);

/// A GPU's rates against what its rated limits promise.
void judge_speed(const Evidence& gpu, Findings& findings);

/// Each device against the others of its specification, on any host. `findings` has an entry for
/// each.
void judge_siblings(const std::vector<Evidence>& devices, std::vector<Findings>& findings);

/// The NVLinks of each host's GPUs, and the copies between them.
void judge_pairs(const std::vector<Evidence>& devices, std::vector<Findings>& findings);

/// Gives each host its verdict and its one action, from the Result's findings. `examined` are the
/// hosts of which something was measured or read.
void judge_actions(Result& result, const std::set<std::string>& examined);

/// Raises each rated limit to the highest clock that its GPU was seen at.
void allow_for_boost(Result& result);

}  // namespace gpudyno
