// The rules, a file for each kind of evidence. docs/findings.md gives their thresholds.
#pragma once

#include "analysis/findings/evidence.hpp"

namespace gpudyno {

/// What a card's sensors and settings show, and what could not be checked for want of them.
void judge_sensors(const Evidence& card, Remarks& remarks);

/// A card's rates against what its rated limits promise.
void judge_speed(const Evidence& card, Remarks& remarks);

/// Each device against the others of its model, on any host. `remarks` has an entry for each.
void judge_siblings(const std::vector<Evidence>& devices, std::vector<Remarks>& remarks);

/// A sweep is at fault only if it ends without a right winner.
void judge_tuning(const Result& result, const Tuning& tuning, Remarks& remarks);

/// Raises each rated limit to the highest clock that its card was seen at.
void allow_for_boost(Result& result);

/// Whether a transfer is long enough, and direct enough, to show what the link can do.
bool fills_the_link(const Measurement& one);

}  // namespace gpudyno
