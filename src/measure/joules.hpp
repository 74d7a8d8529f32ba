#pragma once

#include "device/energy.hpp"

namespace gpudyno {

/// Repeats `run`, which must wait for its work, while the counter makes some whole steps. Empty if
/// the counter stands still, fails or wraps round.
std::optional<double> joules_per_run(const EnergyCounter& counter,
                                     const std::function<void()>& run);

}  // namespace gpudyno
