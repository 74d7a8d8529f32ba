#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/spec.hpp"

namespace gpudyno {

/// The joules that a device has drawn since some moment. It moves in steps, and may wrap round.
using EnergyCounter = std::function<std::optional<double>()>;

/// NVML's for a GPU, and for the CPU the sum of its packages' under `powercap`, which Linux
/// usually shows only to root. Empty where there is none.
EnergyCounter energy_counter(const Spec& spec, const std::string& powercap = "/sys/class/powercap");

}  // namespace gpudyno
