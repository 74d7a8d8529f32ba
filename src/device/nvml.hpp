#pragma once

#include "core/spec.hpp"

namespace gpudyno {

/// Adds the link and the driver's version to the spec of an NVIDIA card, where NVML knows them.
void add_nvml_facts(Spec& spec);

}  // namespace gpudyno
