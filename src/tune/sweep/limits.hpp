#pragma once

#include <optional>

#include "runner/supervisor.hpp"
#include "tune/problem/problem.hpp"

namespace gpudyno::tune {

/// What our own benchmarks reach on the device, in bytes and operations a second.
struct Limits {
  std::optional<double> memory;
  std::optional<double> arithmetic;
};

enum class Measuring : std::uint8_t { never, if_old, always };

/// The limits that bear on the problem. They are kept for an hour. One that cannot be measured
/// stays unknown.
Limits find_limits(Supervisor& supervisor, const Spec& device, const TuningProblem& problem,
                   Measuring measuring);

}  // namespace gpudyno::tune
