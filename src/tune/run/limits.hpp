#pragma once

#include <functional>
#include <optional>

#include "core/spec.hpp"
#include "tune/referee/speed.hpp"

namespace gpudyno::tune {

/// Operations per second in a `type` ("f32" or "f64"), or with an empty one bytes per second.
using MeasureLimit =
    std::function<std::optional<double>(const Spec& device, const std::string& type)>;

enum class Measuring : std::uint8_t { never, if_old, always };

/// The limits that bear on the problem. They are kept for an hour. One that cannot be measured
/// stays unknown.
MeasuredLimits find_limits(const MeasureLimit& measure, const Spec& device,
                           const TuningProblem& problem, Measuring measuring);

}  // namespace gpudyno::tune
