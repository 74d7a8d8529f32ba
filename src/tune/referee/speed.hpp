// Whether a device can do the declared work in the time that was measured.
#pragma once

#include "core/spec.hpp"
#include "tune/referee/trial.hpp"

namespace gpudyno::tune {

/// What our own benchmarks reach on the device, in bytes and operations per second.
struct MeasuredLimits {
  std::optional<double> memory;
  std::optional<double> arithmetic;
};

/// The rate that bounds a kernel which multiplies this type on tensor cores, if it is known.
std::optional<double> tensor_limit(const Spec& device, const std::string& type);

/// Rates that no kernel reaches on a device. They are generous, as passing one is a refusal.
struct SpeedCeiling {
  std::optional<double> memory;
  std::optional<double> arithmetic;
  double cache_bytes = 0;
};

/// `tensor_type` is what the kernel multiplies on tensor cores, or empty.
SpeedCeiling speed_ceiling(const TuningProblem& problem, const Spec& device,
                           const MeasuredLimits& measured, const std::string& tensor_type);

/// Wrong if the declared work needs longer; only broken if the arrays' sizes stand in for the
/// bytes; unfit if no ceiling is known.
Response check_speed(const TuningProblem& problem, Configuration configuration, double seconds,
                     const SpeedCeiling& ceiling);

}  // namespace gpudyno::tune
