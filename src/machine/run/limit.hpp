#pragma once

#include <optional>
#include <string>

#include "core/spec.hpp"
#include "worker/supervisor.hpp"

namespace gpudyno {

/// The best that a quick run reaches: operations per second in a `type` ("f32" or "f64"), or with
/// an empty one bytes per second. Empty if it cannot be measured.
std::optional<double> measure_limit(Supervisor& supervisor, const Spec& device,
                                    const std::string& type);

}  // namespace gpudyno
