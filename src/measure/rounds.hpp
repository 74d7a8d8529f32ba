// The one timing loop, of benchmarks and of the tuner.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "measure/sampling.hpp"

namespace gpudyno {

/// The seconds of each sample, for each case.
using SampleTimes = std::vector<std::vector<double>>;

/// What is particular to one series of rounds. Cases are named by their positions.
struct RoundRules {
  /// Whether a case needs no more samples. It goes on while another does, so that any drift meets
  /// them alike.
  std::function<bool(std::size_t, const SampleTimes&)> settled;
  /// Optional. Whether a case takes no further part.
  std::function<bool(std::size_t, const SampleTimes&)> dropped;
  /// Optional. Whether the time is spent. Asked only once there are the fewest samples.
  std::function<bool(const SampleTimes&)> out_of_time;
  /// Optional, and untimed. Rounds count from zero.
  std::function<void(std::size_t round)> before_round;
  std::function<void(std::size_t)> before_sample;
  std::function<void(std::size_t, std::size_t round)> after_sample;
};

/// Samples the cases in shuffled, interleaved rounds, until all that take part are settled.
SampleTimes sample_in_rounds(std::span<Sampler* const> cases, const RoundRules& rules);

}  // namespace gpudyno
